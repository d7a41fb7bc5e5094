// What was typed but not yet sent survives a reload. Logging out clears it.

export function draft(name) {
  const key = `draft:${name}`;
  return {
    read: () => JSON.parse(localStorage.getItem(key)),
    write: (value) => localStorage.setItem(key, JSON.stringify(value)),
    clear: () => localStorage.removeItem(key),
  };
}

/** Keep an input's text. Returns a function that empties both. */
export function keepDraft(input, name) {
  const kept = draft(name);
  input.value ||= kept.read() ?? "";
  input.addEventListener("input", () => kept.write(input.value));
  return () => {
    input.value = "";
    kept.clear();
  };
}
