// Moving about the star map. A gesture only moves the last picture; the stars are painted anew
// when it pauses, so that a full sky moves as smoothly as an empty one.

import { button, iconButton, pause } from "../lib/actions.js";
import { get } from "../lib/api.js";
import { scale } from "../lib/chart.js";
import { $, fill } from "../lib/dom.js";
import { dotted, number, t } from "../lib/language.js";
import { KINDS } from "./fading.js";
import { scope } from "./scopes.js";
import { paintStars } from "./star-paint.js";

const MARGIN = { x: 44, top: 72, bottom: 76 };
const REACH = 22;
const STILL = 8; // a finger moves about this far in a tap

export function starMap(sky, onOpen) {
  const [canvas, name] = [$("canvas", sky), $("#star-name")];
  const [hiddenKinds, fingers] = [new Set(), new Map()];
  let [stars, inView] = [[], []];
  let view = { x: 0, y: 0, zoom: 1 };
  let [painted, repaint, travelled] = [view, 0, 0];

  function paint() {
    const { clientWidth: width, clientHeight: height } = sky;
    if (!width) return;
    for (const star of stars) {
      star.left = view.x + view.zoom * (MARGIN.x + star.x * (width - 2 * MARGIN.x));
      star.top = view.y + view.zoom * (MARGIN.top + star.y * (height - MARGIN.top - MARGIN.bottom));
    }
    inView = stars.filter(
      ({ left, top, kind }) =>
        !hiddenKinds.has(kind) && left > 0 && top > 0 && left < width && top < height,
    );
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    paintStars(pen, inView, width, height);
    painted = view;
    canvas.style.transform = "";
  }

  /** Shift by `dx` and `dy`, and zoom by `factor` about a point. */
  function move(dx, dy, factor = 1, [x, y] = centre()) {
    const zoom = Math.min(60, Math.max(1, view.zoom * factor));
    const within = (offset, span) => Math.min(span / 2, Math.max(span / 2 - span * zoom, offset));
    const grown = zoom / view.zoom;
    view = {
      zoom,
      x: within(x + dx + (view.x - x) * grown, sky.clientWidth),
      y: within(y + dy + (view.y - y) * grown, sky.clientHeight),
    };
    const stretch = zoom / painted.zoom;
    canvas.style.transform = `translate(${view.x - painted.x * stretch}px, ${view.y - painted.y * stretch}px) scale(${stretch})`;
    name.hidden = true;
    clearTimeout(repaint);
    repaint = setTimeout(paint, 140);
  }

  const centre = () => [sky.clientWidth / 2, sky.clientHeight / 2];

  function pointOf({ clientX, clientY }) {
    const { left, top } = sky.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  function starNear([x, y], reach) {
    let found = null;
    for (const star of view === painted ? inView : []) {
      const away = Math.hypot(star.left - x, star.top - y);
      if (away < reach) [found, reach] = [star, away];
    }
    return found;
  }

  function point(at) {
    const star = starNear(at, REACH);
    name.hidden = !star;
    canvas.style.cursor = star ? "pointer" : "";
    if (!star) return;
    fill(name, star.text);
    name.style.left = `${Math.max(8, Math.min(star.left - name.offsetWidth / 2, sky.clientWidth - name.offsetWidth - 8))}px`;
    name.style.top = `${star.top - name.offsetHeight - 14}px`;
  }

  const open = (star) => star && onOpen(star.id);

  sky.addEventListener("pointerdown", (event) => {
    if (event.target.closest("button")) return;
    sky.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, pointOf(event));
    travelled = 0;
  });
  sky.addEventListener("pointermove", (event) => {
    const [from, to] = [fingers.get(event.pointerId), pointOf(event)];
    if (!from) return point(to);
    const other = [...fingers.values()].find((finger) => finger !== from);
    const gap = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    fingers.set(event.pointerId, to);
    travelled += Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (other) move(0, 0, gap(to) / gap(from), other);
    else if (travelled > STILL) move(to[0] - from[0], to[1] - from[1]);
  });
  for (const lifted of ["pointerup", "pointercancel"])
    sky.addEventListener(lifted, (event) => fingers.delete(event.pointerId));
  // Not on pointerup: the click that follows it would land outside the drawer, and close it.
  sky.addEventListener("click", (event) => {
    if (!event.target.closest("button") && travelled <= STILL)
      open(starNear(pointOf(event), REACH));
  });
  sky.addEventListener(
    "wheel",
    (event) => (event.preventDefault(), move(0, 0, 2 ** (-event.deltaY / 300), pointOf(event))),
    { passive: false },
  );
  canvas.addEventListener("keydown", (event) => {
    const step = {
      ArrowLeft: [60, 0],
      ArrowRight: [-60, 0],
      ArrowUp: [0, 60],
      ArrowDown: [0, -60],
      "+": [0, 0, 1.5],
      "=": [0, 0, 1.5],
      "-": [0, 0, 1 / 1.5],
    }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    if (step) move(...step);
    else open(starNear(centre(), Infinity));
  });

  const legend = Object.entries(KINDS).map(([kind, label]) => {
    const toggle = button(label, () => {
      if (!hiddenKinds.delete(kind)) hiddenKinds.add(kind);
      toggle.ariaPressed = !hiddenKinds.has(kind);
      paint();
    });
    toggle.dataset.kind = kind;
    toggle.ariaPressed = true;
    return toggle;
  });
  fill($("#legend"), legend);
  fill(
    $("#zoom"),
    iconButton("plus", t("放大", "Zoom in"), () => move(0, 0, 1.6)),
    iconButton("minus", t("缩小", "Zoom out"), () => move(0, 0, 1 / 1.6)),
  );
  new ResizeObserver(paint).observe(sky);

  return async function load() {
    const [{ items, pending }, { total }] = await Promise.all([
      get("/memories/map", { scope }),
      get("/memories", { scope, limit: 1 }),
    ]);
    const colours = Object.fromEntries(
      legend.map((toggle) => [
        toggle.dataset.kind,
        getComputedStyle(toggle).getPropertyValue("--star").trim(),
      ]),
    );
    const [across, down] = ["x", "y"].map((axis) => spread(items.map((star) => star[axis])));
    stars = items.map((star) => ({
      ...star,
      x: across(star.x),
      y: down(star.y),
      colour: colours[star.kind],
    }));
    stars.sort((a, b) => b.energy + b.importance - a.energy - a.importance);
    fill($("#sky-caption"), captionFor(stars.length, total, pending));
    paint();
    if (pending) pause(2).then(() => sky.hidden || load());
  };
}

/** Stretch the layout to fill the sky; a lone star stays in the middle. */
function spread(values) {
  const [least, most] = [
    values.reduce((a, b) => Math.min(a, b), 0.45),
    values.reduce((a, b) => Math.max(a, b), 0.55),
  ];
  return scale(least, most, 0, 1);
}

function captionFor(count, total, pending) {
  if (pending)
    return t(`正在给 ${number(pending)} 颗新星找位置…`, `Placing ${number(pending)} new stars…`);
  if (!count)
    return t(
      "天还空着。她每记住一件事，这里就亮一颗星。",
      "The sky is empty. Each thing she remembers lights a star.",
    );
  const stars =
    count < total
      ? t(
          `${number(total)} 段记忆里最要紧、最新的 ${count} 颗`,
          `The ${count} weightiest and latest of ${number(total)}`,
        )
      : t(`${count} 颗星`, `${count} stars`);
  return dotted(
    stars,
    t("离得近的意思相近，越亮记得越清楚", "near means similar, bright means fresh"),
  );
}
