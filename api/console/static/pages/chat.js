// The conversation, kept up to date by a stream of events.

import { announceChange, button, gathered, onClick } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { $, fill, h, whale } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { dayName, dayOf } from "../lib/time.js";
import { tag } from "../lib/views.js";
import { startComposer } from "../parts/composer.js";
import { forgetLine } from "../parts/forgetting.js";
import { herWords, messageView } from "../parts/message.js";
import { OWNER } from "../parts/scopes.js";
import { openWhy } from "../parts/why.js";

const PAGE = 50;
const LARGEST_PAGE = 1000;
const talk = $("#talk");
let lines = new Map();
let views = new Map();
let draft = null;
let isModelAway = false;
let stream;
let arrivedMeanwhile = [];

function unansweredView(line) {
  const again = () => post(`/aside/${encodeURIComponent(line.aside)}/retry`).then(() => load());
  return messageView(
    line,
    tag(t("没能回答", "Unanswered"), "bad"),
    button(t("再试一次", "Try again"), again, "quiet"),
  );
}

function lineView(line) {
  if (line.aside) return unansweredView(line);
  const hasTrace =
    line.role === "assistant" &&
    line.turn &&
    ["chat", "proactive"].includes(line.kind) &&
    !line.chat.startsWith("dsh");
  return messageView(
    line,
    hasTrace && button(t("为什么这么说？", "Why this?"), () => openWhy(line.turn), "quiet"),
    button(t("删除", "Delete"), () => forgetLine(OWNER, line.id), "quiet on-demand"),
  );
}

function greeting() {
  const openers = [
    t("你好呀，你是谁？", "Hello! Who are you?"),
    t("记住，我不吃香菜", "Remember that I hate coriander"),
    t("10分钟后提醒我喝水", "Remind me to drink water in 10 minutes"),
  ];
  const offer = (text) =>
    button(text, () => {
      const input = $("#composer textarea");
      input.value = text;
      input.dispatchEvent(new Event("input"));
      input.focus();
    });
  const { her } = document.body.dataset;
  return h(
    "li.greeting",
    whale(),
    h("h2", t(`${her}浮上来了`, `${her} has surfaced`)),
    h("p.note", t("随便说点什么吧。", "Say anything you like.")),
    h("div.row", openers.map(offer)),
  );
}

function showComing() {
  const isAwaited = [...lines.values()].some((line) => line.waiting);
  if (!isAwaited) draft = null;
  const held = h(
    "p.note",
    t(
      "消息存好了，模型一恢复她就回你。",
      "Your message is kept. She answers as soon as a model does.",
    ),
  );
  // The dots stay under a draft, so that one which has broken off never looks finished.
  const words = isModelAway
    ? held
    : [draft?.text && herWords(draft.text), h("span.dots", h("i"), h("i"), h("i"))];
  fill(
    $("#coming"),
    isAwaited && h("li.message.assistant", whale(), h("div", h("div.bubble", words))),
  );
}

/** Only what changed is touched, so a selection survives and a screen reader hears only news. */
function render() {
  const wanted = new Map();
  const want = (key, make) => wanted.set(key, views.get(key) ?? make());
  for (const line of lines.values()) {
    const day = dayOf(line.at);
    if (!wanted.has(day)) want(day, () => h("li.day", dayName(day)));
    want(JSON.stringify([line.id, line.text, line.extras, line.aside]), () => lineView(line));
  }
  if (!lines.size) want("greeting", greeting);
  for (const [key, view] of views) if (!wanted.has(key)) view.remove();
  let place = $("#lines").firstChild;
  for (const view of wanted.values()) {
    if (view === place) place = place.nextSibling;
    else $("#lines").insertBefore(view, place);
  }
  views = wanted;
  showComing();
}

async function load(offset = 0) {
  const news = (arrivedMeanwhile = []);
  const page = await get("/chat", {
    offset,
    limit: offset ? PAGE : Math.min(Math.max(PAGE, lines.size), LARGEST_PAGE),
  });
  if (news !== arrivedMeanwhile) return;
  lines = new Map(
    [...page.items, ...(offset ? lines.values() : news)].map((line) => [line.id, line]),
  );
  $("#earlier").hidden = page.next == null;
  render();
}

function take(line) {
  if (line.waiting && lines.has(line.id)) return;
  if (line.role === "assistant" && line.turn === draft?.turn) draft = null;
  lines.set(line.id, line);
  arrivedMeanwhile.push(line);
  render();
}

async function catchUp() {
  const [{ troubles, ready }] = await Promise.all([get("/state"), load()]);
  isModelAway = !ready || troubles.some((trouble) => trouble.service === "model");
  showComing();
}

/** A stream holds a server thread and one of the browser's six connections: a hidden tab has none. */
function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("/chat/events");
  const on = (kind, handle) =>
    stream.addEventListener(kind, (event) => handle(event.data && JSON.parse(event.data)));
  on("open", catchUp);
  on("message", take);
  on("revised", gathered(load));
  on(
    "state",
    gathered(() => (announceChange(), catchUp())),
  );
  on("draft", (soFar) => ((draft = soFar), showComing()));
  on(
    "error",
    () => stream.readyState === EventSource.CLOSED && (setTimeout(listen, 4000), catchUp()),
  );
}

onClick($("#earlier"), () =>
  load([...lines.values()].filter((line) => !line.waiting && !line.aside).length),
);
document.addEventListener("visibilitychange", listen);
startComposer((line) => {
  take(line);
  talk.scrollTop = 0; // the column is reversed, so this is its foot
});
listen();
