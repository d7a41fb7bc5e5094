const form = document.querySelector("form");

async function show() {
  const { items } = await (await fetch("/chat")).json();
  const lines = items.map(({ text }) => Object.assign(document.createElement("li"), { textContent: text }));
  document.querySelector("#lines").replaceChildren(...lines);
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const sent = await fetch("/chat", { method: "POST", body: JSON.stringify({ text: form.text.value }) });
  if (sent.ok) form.reset();
};
Object.assign(new EventSource("/chat/events"), { onmessage: show, onopen: show });
