// Small pieces that pages are put together from.

import { button, copy } from "./actions.js";
import { get } from "./api.js";
import { $, fill, h, whale } from "./dom.js";
import { t } from "./language.js";

export const tag = (text, tone = "") => h("span.tag", { class: tone }, text);
export const light = (text, tone = "") => h("span.light", { class: tone }, text);
export const note = (...content) => h("p.note", content);
export const empty = (...content) => h("div.empty.asleep", whale(), h("p", content));
export const section = (title, ...content) => h("section", h("h3", title), content);
export const folded = (title, ...content) =>
  h("details", h("summary", title), h("div.stack", content));
export const meter = (value, max, label) => h("progress", { value, max, "aria-label": label });
export const labelled = (label, control) => h("label.field.prose", h("span", label), control);

/** A row of a list: its words, a line under them, and what stands at its end. */
export const item = (main, under, ...end) =>
  h("li", h("div.grow", h("div.written", main), under && note(under)), end);
export const items = (rows, otherwise) => (rows.length ? h("ul.items", rows) : otherwise);

const terms = (pairs) => pairs.filter((pair) => pair && (pair[1] || pair[1] === 0));
export const facts = (...pairs) =>
  h(
    "dl.facts",
    terms(pairs).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
export const figures = (...pairs) =>
  h(
    "dl.figures",
    terms(pairs).map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

export function table(heads, rows) {
  const row = (cell, values) =>
    h(
      "tr",
      values.map((value) => h(cell, value)),
    );
  return h(
    "div.scrolls",
    h(
      "table",
      h("thead", row("th", heads)),
      h(
        "tbody",
        rows.map((values) => row("td", values)),
      ),
    ),
  );
}

export function select(options, value, attributes = {}) {
  const choices = options.map(([id, label]) =>
    h("option", { value: id, selected: id === value }, label),
  );
  return h("select", attributes, choices);
}

/** A `secret` is blurred until it is pointed at, so that a screenshot does not give it away. */
export function copyable(text, { secret = false } = {}) {
  const code = h("code", { class: secret && "secret", tabindex: secret && 0 }, text);
  return h(
    "div.copy",
    code,
    button(t("复制", "Copy"), () => copy(code), "quiet"),
  );
}

const turns = new WeakMap();

/** Fill `box` with what `render` resolves to, or with why it failed. The latest call wins. */
export async function show(box, render) {
  const turn = Symbol();
  turns.set(box, turn);
  const content = await render().catch((error) =>
    h(
      "div.row",
      h("p.problem", error.message),
      button(t("再试一次", "Try again"), () => show(box, render), "quiet"),
    ),
  );
  if (turns.get(box) !== turn) return;
  const controls = () => [...box.querySelectorAll("a, button, input, select, summary")];
  const focused = controls().indexOf(document.activeElement);
  fill(box, content);
  controls()[focused]?.focus({ preventScroll: true }); // a keyboard keeps its place
}

/** A paged list from the API, with a button for the next page. */
export async function paged(path, query, render, otherwise, list = h("ul.items")) {
  let offset = 0;
  const more = button(t("再看一些", "Show more"), load, "more");
  async function load() {
    const page = await get(path, { limit: 30, ...query, offset });
    list.append(...page.items.map(render));
    offset = page.next;
    more.hidden = offset == null;
  }
  await load();
  return list.children.length ? [list, more] : otherwise;
}

/** Show the panel that the address names, and call its function each time it is opened. */
export function followTabs(openers = {}) {
  const links = [...$(".tabs").children];
  function open() {
    const chosen = links.find((link) => link.hash === location.hash) ?? links[0];
    for (const link of links) {
      link.ariaCurrent = link === chosen ? "true" : null;
      $(`[data-tab=${link.hash.slice(1)}]`).hidden = link !== chosen;
    }
    chosen.scrollIntoView({ block: "nearest", inline: "center" });
    openers[chosen.hash.slice(1)]?.();
  }
  addEventListener("hashchange", open);
  open();
}
