// Painting the star map: near means similar, bright means fresh.

const MOST_JOINED = 300;
const LABEL_CHARS = 14;
const glows = new Map();

function glow(colour) {
  if (!glows.has(colour)) {
    const sprite = new OffscreenCanvas(64, 64).getContext("2d");
    const light = sprite.createRadialGradient(32, 32, 0, 32, 32, 32);
    for (const [at, tint] of [[0, "#fff"], [0.1, "#fff"], [0.17, colour], [0.3, `${colour}44`], [1, `${colour}00`]]) light.addColorStop(at, tint);
    sprite.fillStyle = light;
    sprite.fillRect(0, 0, 64, 64);
    glows.set(colour, sprite.canvas);
  }
  return glows.get(colour);
}

/** Join each star to its nearest neighbour, which draws the constellations. */
function join(pen, stars) {
  pen.beginPath();
  for (const star of stars) {
    let [nearest, least] = [null, 150];
    for (const other of stars) {
      const away = Math.hypot(other.left - star.left, other.top - star.top);
      if (other !== star && away < least) [nearest, least] = [other, away];
    }
    if (!nearest) continue;
    pen.moveTo(star.left, star.top);
    pen.lineTo(nearest.left, nearest.top);
  }
  pen.strokeStyle = "#9cc8ec38";
  pen.stroke();
}

/** Name the brightest stars, as far as their names do not collide. */
function label(pen, stars, width, height) {
  const taken = [];
  pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  pen.fillStyle = "#dcebf7";
  for (const star of stars) {
    const letters = [...star.text];
    const text = letters.length > LABEL_CHARS ? `${letters.slice(0, LABEL_CHARS - 1).join("")}…` : star.text;
    const long = pen.measureText(text).width;
    const box = { x: star.left + long + 20 > width ? star.left - long - 10 : star.left + 10, y: star.top + 4, long };
    const hits = (other) => Math.abs(other.y - box.y) < 26 && other.x < box.x + long + 24 && box.x < other.x + other.long + 24;
    if (box.x < 8 || box.y < 50 || box.y > height - 60 || taken.some(hits)) continue;
    pen.globalAlpha = 0.4 + 0.55 * star.energy;
    pen.fillText(text, box.x, box.y);
    if (taken.push(box) > (width * height) / 20_000) break;
  }
}

/** `stars` are those in view, brightest first, each with its `left`, `top` and `colour`. */
export function paintStars(pen, stars, width, height) {
  const size = Math.max(5, Math.min(44, Math.sqrt((width * height) / (stars.length || 1)) * 0.8));
  const brightest = stars.slice(0, MOST_JOINED);
  pen.clearRect(0, 0, width, height);
  pen.globalAlpha = 1;
  join(pen, brightest);
  for (const star of stars) {
    const across = size * (0.45 + 0.3 * star.energy + 0.35 * star.importance);
    pen.globalAlpha = 0.2 + 0.8 * star.energy;
    pen.drawImage(glow(star.colour), star.left - across / 2, star.top - across / 2, across, across);
  }
  label(pen, brightest, width, height);
}
