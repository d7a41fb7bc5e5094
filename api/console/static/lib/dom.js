// Building elements. A string only ever becomes a text node, so what people write stays text.

const SVG = "http://www.w3.org/2000/svg";

export const $ = (selector, root = document) => root.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, classes, children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") classes.push(value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  if (classes.some(Boolean)) element.setAttribute("class", classes.filter(Boolean).join(" "));
  element.append(...present(children));
  return element;
}

/** `h("p.note", {title}, "text", child)`. The attributes are optional; empty children are skipped. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, children);
}

export function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

const drawing = (kind, id) =>
  svg(`svg.${kind}`, { "aria-hidden": true }, svg("use", { href: `#${id}` }));
export const icon = (name) => drawing("icon", `i-${name}`);
export const whale = () => drawing("whale", "whale");
