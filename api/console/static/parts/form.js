// A form built from the server's description of a settings model.

import { button } from "../lib/actions.js";
import { fill, h } from "../lib/dom.js";
import { dotted, listed, number, t } from "../lib/language.js";
import { select } from "../lib/views.js";
import { optionName } from "./options.js";

const KEEP = "__KEEP__";
let fieldsMade = 0;

/** The single settings under `fields`, each with its dotted `name` and the label of its `group`. */
export function flatten(fields, path = "", group = "") {
  return fields.flatMap((field) =>
    field.kind === "group"
      ? flatten(field.fields, `${path}${field.key}.`, path && dotted(field.label, field.help))
      : { ...field, name: path + field.key, group },
  );
}

export const valueAt = (tree, name) => name.split(".").reduce((branch, key) => branch?.[key], tree);

/** `{"a.b": 1}` becomes `{a: {b: 1}}`. */
export function nested(values) {
  const tree = {};
  for (const [name, value] of Object.entries(values)) {
    const keys = name.split(".");
    keys.slice(0, -1).reduce((branch, key) => (branch[key] ??= {}), tree)[keys.at(-1)] = value;
  }
  return tree;
}

// Each control gives its element and a way to read it. The server does the checking.
function typed(element, text, parse = (value) => value) {
  element.value = text ?? "";
  return { element, read: () => parse(element.value) };
}

function parsedJson(text) {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    return text;
  }
}

const blankAsNull = (field) => (text) => (field.nullable && !text.trim() ? null : text);

const CONTROLS = {
  switch(field, value) {
    const element = h("input", { type: "checkbox", role: "switch", checked: Boolean(value) });
    return { element, read: () => element.checked };
  },
  choice: (field, value) =>
    typed(select(field.options.map((id) => [id, optionName(field.name, id)])), value),
  number: (field, value) =>
    typed(
      h("input", { inputmode: field.least >= 0 ? "decimal" : null }),
      value,
      blankAsNull(field),
    ),
  text: (field, value) =>
    typed(
      h("input", { spellcheck: "false", autocomplete: "off", placeholder: field.placeholder }),
      value,
      blankAsNull(field),
    ),
  prose: (field, value) => typed(h("textarea"), value),
  list: (field, value) =>
    typed(h("textarea", { rows: 1 }), listed(value ?? []), (text) =>
      text
        .split(/[\n、,，]/)
        .map((item) => item.trim())
        .filter(Boolean),
    ),
  json: (field, value) =>
    typed(
      h("textarea", { spellcheck: "false" }),
      typeof value === "string" ? value : JSON.stringify(value ?? {}),
      parsedJson,
    ),
  secret,
  rows,
};

function secret(field, value) {
  let isKept = value === KEEP;
  const input =
    field.kind === "list"
      ? h("textarea.grow")
      : h("input.grow", { type: "password", autocomplete: "new-password" });
  const forget = button(t("清除", "Remove"), () => keep(false), "quiet danger");
  function keep(kept) {
    isKept = kept;
    forget.hidden = !kept;
    input.placeholder = kept ? t("已保存，留空就不改", "Saved. Leave empty to keep it") : "";
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
  keep(isKept);
  return {
    element: h("div.row", input, forget),
    input,
    read: () => input.value || (isKept ? KEEP : ""),
  };
}

function rows(field, value) {
  const members = new Set();
  const changed = () => element.dispatchEvent(new Event("input", { bubbles: true }));
  const add = button(t("加一个", "Add one"), () => (append({}), changed()), "quiet");
  const element = h("div.stack", h("div", add));
  function append(values) {
    const views = field.fields.map((inner) =>
      fieldView({ ...inner, name: inner.key }, values[inner.key] ?? inner.default),
    );
    const drop = button(
      t("去掉这个", "Remove this one"),
      () => (members.delete(views), box.remove(), changed()),
      "quiet danger",
    );
    const box = h(
      "fieldset.stack",
      views.map((view) => view.element),
      h("div", drop),
    );
    members.add(views);
    element.lastChild.before(box);
  }
  (value ?? []).forEach(append);
  return { element, input: h("span"), read: () => [...members].map(valuesOf) };
}

export const valuesOf = (views) =>
  Object.fromEntries(views.map((view) => [view.name, view.read()]));

function hint(field) {
  const isRange = field.least != null && field.most != null && field.most <= 1000;
  const usual =
    field.kind === "number" &&
    field.default != null &&
    t(`默认 ${number(field.default)}`, `default ${number(field.default)}`);
  return dotted(
    field.help,
    isRange && t(`${field.least} 到 ${field.most}`, `${field.least} to ${field.most}`),
    usual,
  );
}

/** A field may bring a `control` of its own, or take the `look` of another kind. */
export function fieldView(field, value) {
  const {
    element: control,
    input = control,
    read,
  } = (field.control ?? CONTROLS[field.secret ? "secret" : field.kind])(field, value);
  const id = `field-${++fieldsMade}`;
  const problem = h("span.problem", { id: `${id}-problem`, "aria-live": "polite" });
  input.id = id;
  input.setAttribute("name", field.name);
  input.setAttribute("aria-describedby", problem.id);
  const words = h("div", h("label", { for: id }, field.label), h("span.note", hint(field)));
  const element = h(
    "div.field",
    { class: field.look ?? field.kind, oninput: () => complain("") },
    words,
    control,
    problem,
  );
  function complain(why) {
    fill(problem, why);
    input.ariaInvalid = why ? "true" : null;
  }
  return { ...field, element, input, read, complain };
}

/** Put a refusal beside its field and go there. Rethrows one that is about no field here. */
export function blame(views, error) {
  const about = (view) =>
    error.field
      ? `${error.field}.`.startsWith(`${view.name}.`)
      : error.said?.startsWith(`${view.name} `);
  for (const view of views) view.complain(""); // an earlier refusal may have been put right
  const view = views.find(about);
  if (!view) throw error;
  // The field is named by where the words stand. Of several faults, this is the first.
  const [why] = error.message.split(/; [\w.]+: /);
  view.complain(why.replace(`${error.field}: `, "").replace(`${error.field}：`, ""));
  reveal(view);
}

/** Open the tab and the fold that hide a field, and go there. */
export function reveal(view) {
  view.element.closest("details")?.setAttribute("open", "");
  const panel = view.element.closest("[data-tab]");
  if (panel?.hidden) {
    history.replaceState(null, "", `#${panel.dataset.tab}`);
    dispatchEvent(new Event("hashchange"));
  }
  view.element.scrollIntoView({ block: "center" });
  view.input.focus();
}

/** Suggest values for a text field. */
export function suggest(view, values) {
  const list = h(
    "datalist",
    { id: `${view.input.id}-list` },
    values.map((value) => h("option", { value })),
  );
  view.input.setAttribute("list", list.id);
  view.element.append(list);
}
