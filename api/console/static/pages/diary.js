// The diary: a calendar, a day's page, and search.

import { button, whileTyping } from "../lib/actions.js";
import { address, get } from "../lib/api.js";
import { $, fill, h } from "../lib/dom.js";
import { dotted, listed, t } from "../lib/language.js";
import { clock, dayFormatter, dayName, moment, monthDay, today } from "../lib/time.js";
import { empty, item, note, paged, show, tag } from "../lib/views.js";
import { calendar } from "../parts/calendar.js";
import { forget, forgetLine } from "../parts/forgetting.js";
import { offerScopes, scope } from "../parts/scopes.js";

const LINES_AT_ONCE = 100;
const dateName = dayFormatter({ month: "long", day: "numeric" });
const dateRest = dayFormatter({ weekday: "long" });
const search = $("#search");
let chosen;
/** The line or digest that a search result leads to. */
let sought;

const showMonth = (month) =>
  show($("#calendar"), async () => {
    const { items } = await get("/diary", { scope, month });
    const listedDays =
      month === today().slice(0, 7) ? (await get("/diary", { scope, limit: 12 })).items : items;
    const entry = ({ date, keywords }) =>
      h(
        "a",
        { href: `#${date}`, "aria-current": date === chosen && "date" },
        h("b", monthDay(date)),
        h("span", listed(keywords) || "…"),
      );
    fill($("#contents"), listedDays.map(entry));
    return calendar(month, new Map(items.map((page) => [page.date, page])), chosen, showMonth);
  });

/** The newest finished page reads best; today's is one click away. */
async function latestDay() {
  const { items } = await get("/diary", { scope, limit: 2 });
  return (items.find((page) => page.sealed) ?? items[0])?.date ?? today();
}

const marked = ({ id }) => ({ "aria-current": id === sought && "true" });

function transcript(lines) {
  const picture = (id) =>
    h("img", {
      src: `/media/${encodeURIComponent(id)}`,
      alt: "",
      loading: "lazy",
      onerror: (event) => event.target.remove(),
    });
  const drop = async ({ id }) => (await forgetLine(scope, id)) && openDay();
  const lineView = (line) =>
    h(
      "li",
      { class: line.role, ...marked(line) },
      h("time", clock(line.at)),
      h("p.written.grow", h("b", line.who), line.text, line.images.map(picture)),
      button(t("删除", "Delete"), () => drop(line), "quiet on-demand"),
    );
  const list = h("ol.transcript");
  const more = button(t("接着看", "Read on"), extend, "more");
  function extend() {
    list.append(
      ...lines.slice(list.children.length, list.children.length + LINES_AT_ONCE).map(lineView),
    );
    more.hidden = list.children.length === lines.length;
  }
  do extend();
  while (list.children.length <= lines.findIndex((line) => line.id === sought));
  return [list, more];
}

async function clearDay({ date }) {
  const title = t(`清空${dateName(date)}？`, `Clear ${dateName(date)}?`);
  if (await forget(title, { scope, day: date })) await openDay();
}

function download({ date, markdown }) {
  const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
  h("a", { href, download: `${date.replaceAll("-", "")}.md` }).click();
  URL.revokeObjectURL(href);
}

function dayView(day) {
  if (!day.lines.length && !day.digests.length)
    return empty(
      t(
        "这一页还空着。聊上几句，她就会写下来。",
        "This page is blank. Talk a little, and she will write.",
      ),
    );
  const state = !day.sealed
    ? t("还在写", "Still open")
    : day.notes === "failed" && t("心情和关键词还没写成，会再试", "Its notes are still to come");
  const about = dotted(
    dateRest(day.date),
    day.start && `${clock(day.start)}–${clock(day.end)}`,
    t(`${day.messages} 条消息`, `${day.messages} messages`),
    state,
  );
  return [
    h("div", h("h2.date", dateName(day.date)), note(about)),
    day.keywords.length > 0 &&
      h(
        "div.row",
        day.keywords.map((word) => tag(word, "sea")),
      ),
    day.feelings && h("p.feelings.written", day.feelings),
    day.digests.length > 0 && [
      h("h3", t("这一天", "The day")),
      h(
        "ol.transcript",
        day.digests.map((digest) =>
          h("li", marked(digest), h("time", clock(digest.start)), h("p.written", digest.text)),
        ),
      ),
    ],
    day.lines.length > 0 && [h("h3", t("原话", "In your own words")), transcript(day.lines)],
    h(
      "footer.row",
      button(t("下载这一页", "Download this page"), () => download(day), "quiet"),
      h(
        "a.button.quiet",
        { href: address("/diary/export", { scope }) },
        t("导出整本", "Export all"),
      ),
      h("span.grow"),
      button(t("清空这一天", "Clear this day"), () => clearDay(day), "quiet danger"),
    ),
  ];
}

async function openDay() {
  search.value = "";
  find();
  await show($("#day"), async () => {
    chosen = /^#\d{4}-\d\d-\d\d$/.test(location.hash) ? location.hash.slice(1) : await latestDay();
    showMonth((Date.parse(chosen) ? chosen : today()).slice(0, 7));
    const blank = (error) =>
      error.status === 404 ? { lines: [], digests: [] } : Promise.reject(error);
    return dayView(await get(`/diary/${chosen}`, { scope }).catch(blank));
  });
  $("#day li[aria-current]")?.scrollIntoView({ block: "center" });
  sought = undefined;
}

function turnTo(date, id) {
  sought = id;
  if (location.hash === `#${date}`) openDay();
}

function find() {
  const q = search.value.trim();
  $("#found").hidden = !q;
  $("#day").hidden = Boolean(q);
  const hit = ({ id, date, at, kind, who, text }) =>
    item(
      text,
      dotted(moment(at), kind === "digest" ? t("摘要", "Digest") : who),
      h(
        "a.button.quiet",
        { href: `#${date}`, onclick: () => turnTo(date, id) },
        t(`翻到${dayName(date)}`, "Open"),
      ),
    );
  if (q)
    show($("#found"), () =>
      paged(
        "/diary/search",
        { scope, q },
        hit,
        empty(t("日记里没找到。", "Nothing in the diary matches.")),
      ),
    );
}

whileTyping(search, find);
addEventListener("hashchange", openDay);
openDay();
offerScopes();
