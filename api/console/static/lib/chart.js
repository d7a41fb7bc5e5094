// Charts are drawn at their real size, so that their labels stay readable on a phone.

import { fill, svg } from "./dom.js";

/** `draw(width)` gives the chart's children, and runs again when the width changes. */
export function chart(height, label, draw) {
  const element = svg("svg.chart", { height, role: "img", "aria-label": label });
  new ResizeObserver(
    ([{ contentRect }]) => contentRect.width && fill(element, draw(contentRect.width)),
  ).observe(element);
  return element;
}

export const scale = (from, to, start, end) => (value) =>
  start + ((value - from) / (to - from || 1)) * (end - start);

/** A path through the points, rounded at each so that it never overshoots. */
export function smooth(points) {
  const bends = points
    .slice(1, -1)
    .map(
      ([x, y], at) => `Q${x} ${y} ${(x + points[at + 2][0]) / 2} ${(y + points[at + 2][1]) / 2}`,
    );
  return `M${points[0]}${bends.join("")}L${points.at(-1)}`;
}

export const line = (points, look) => svg("path.line", { d: smooth(points), class: look });
export const area = (points, floor, look = "area") =>
  svg("path", { d: `${smooth(points)}V${floor}H${points[0][0]}Z`, class: look });
export const dot = ([cx, cy]) => svg("circle.dot", { cx, cy, r: 4.5 });
export const rule = (y, width) => svg("path.rule", { d: `M0 ${y}H${width}` });
export const caption = (text, x, y, anchor = "middle") =>
  svg("text", { x, y, "text-anchor": anchor }, text);
