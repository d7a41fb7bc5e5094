// Painting the star map: near means similar, bright means fresh.

const LABEL_CHARS = 14;
const glows = new Map();

function glow(colour) {
  if (!glows.has(colour)) {
    const sprite = new OffscreenCanvas(64, 64).getContext("2d");
    const light = sprite.createRadialGradient(32, 32, 0, 32, 32, 32);
    for (const [at, tint] of [
      [0, "#fff"],
      [0.08, "#fff"],
      [0.16, colour],
      [0.27, `${colour}3a`],
      [0.55, `${colour}12`],
      [1, `${colour}00`],
    ])
      light.addColorStop(at, tint);
    sprite.fillStyle = light;
    sprite.fillRect(0, 0, 64, 64);
    glows.set(colour, sprite.canvas);
  }
  return glows.get(colour);
}

const apart = (a, b) => Math.hypot(a.left - b.left, a.top - b.top);

/** Constellations: the short edges of the minimum spanning tree, by Prim's method. */
function join(pen, stars, longest) {
  let outside = stars.map((star) => ({ star, nearest: null, away: Infinity }));
  pen.beginPath();
  while (outside.length) {
    const next = outside.reduce((best, one) => (one.away < best.away ? one : best));
    if (next.away < longest) {
      pen.moveTo(next.star.left, next.star.top);
      pen.lineTo(next.nearest.left, next.nearest.top);
    }
    outside = outside.filter((one) => one !== next);
    for (const one of outside) {
      const away = apart(one.star, next.star);
      if (away < one.away) Object.assign(one, { away, nearest: next.star });
    }
  }
  pen.strokeStyle = "#9cc8ec30";
  pen.stroke();
}

/** Name the brightest stars, wherever a name covers no other name and no star. */
function label(pen, stars, width, height) {
  const taken = [];
  const isFree = ({ x, y, long }) =>
    x > 8 &&
    x + long < width - 8 &&
    y > 56 &&
    y < height - 56 &&
    !taken.some(
      (other) =>
        Math.abs(other.y - y) < 24 && other.x < x + long + 20 && x < other.x + other.long + 20,
    ) &&
    !stars.some(
      (star) => Math.abs(star.top - y) < 11 && star.left > x - 6 && star.left < x + long + 6,
    );
  Object.assign(pen, {
    font: `12px ${getComputedStyle(document.body).fontFamily}`,
    textBaseline: "middle",
    lineJoin: "round",
    fillStyle: "#dcebf7",
    strokeStyle: "#091a2ed0",
    lineWidth: 4,
  });
  for (const { left, top, ...star } of stars) {
    const letters = [...star.text];
    const text =
      letters.length > LABEL_CHARS ? `${letters.slice(0, LABEL_CHARS - 1).join("")}…` : star.text;
    const long = pen.measureText(text).width;
    const places = [
      [left + 11, top],
      [left - long - 11, top],
      [left - long / 2, top + 17],
      [left - long / 2, top - 17],
    ];
    const place = places.map(([x, y]) => ({ x, y, long })).find(isFree);
    if (!place) continue;
    pen.globalAlpha = 0.45 + 0.5 * star.energy;
    pen.strokeText(text, place.x, place.y);
    pen.fillText(text, place.x, place.y);
    if (taken.push(place) > (width * height) / 18_000) break;
  }
}

/** `stars` are those in view, brightest first, each with its `left`, `top` and `colour`. */
export function paintStars(pen, stars, width, height) {
  const room = Math.sqrt((width * height) / (stars.length || 1));
  const size = Math.max(7, Math.min(46, room * 0.75));
  join(pen, stars, Math.min(room * 1.1, 130));
  for (const star of stars) {
    const across = size * (0.45 + 0.3 * star.energy + 0.35 * star.importance);
    pen.globalAlpha = 0.2 + 0.8 * star.energy;
    pen.drawImage(glow(star.colour), star.left - across / 2, star.top - across / 2, across, across);
  }
  label(pen, stars, width, height);
}
