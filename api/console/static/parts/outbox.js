// The outbox, and the messages and jobs that were set aside.

import { announceChange, button, pause, toast } from "../lib/actions.js";
import { get, post, remove } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { $, h } from "../lib/dom.js";
import { dotted, t, wording } from "../lib/language.js";
import { moment, relative } from "../lib/time.js";
import { empty, item, light, paged, show, tag } from "../lib/views.js";
import { placeName } from "./scopes.js";
import { sendTrouble, workName, workTrouble } from "./troubles.js";

const LONGEST_SHOWN = 300;
const LOOKS_AFTER_RETRY = 25;
const OVERDUE_MS = 30_000;
const STATES = {
  queued: [t("排队中", "Queued"), "sea"],
  refused: [t("被拒了", "Refused"), "warn"],
  sending: [t("正在发", "Sending"), "sea"],
  sent: [t("送到了", "Sent"), "good"],
  unknown: [t("不确定送到没有", "May not have arrived"), "warn"],
  failed: [t("没发出去", "Failed"), "bad"],
  dropped: [t("不发了", "Dropped"), ""],
};
const kindName = wording({
  reply: t("回复", "Reply"),
  reminder: t("提醒", "Reminder"),
  proactive: t("她先开口", "She spoke first"),
  notice: t("通知", "Notice"),
});

const clipped = (text) => (text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text);

/** On a phone, the tag and the buttons move under the text together. */
const entry = (text, about, ...end) => item(text, about, h("div.row", end));

const isOnItsWay = (row) => ["queued", "sending"].includes(row.state) && !row.error;
const isOverdue = (row) =>
  row.state === "queued" && Date.now() - new Date(row.createdAt) > OVERDUE_MS;

async function changed() {
  await pause(0.8); // a retry is usually over by then
  announceChange();
  await showOutbox();
}

const retry = (path, body) =>
  button(t("重试", "Retry"), () => post(`${path}/retry`, body).then(changed), "quiet");

/** Asking for a retry always works, so this waits to see what comes of it. */
const resend = (path) =>
  button(
    t("重试", "Retry"),
    async () => {
      let row = await post(`${path}/retry`);
      for (let looks = 0; looks < LOOKS_AFTER_RETRY && isOnItsWay(row); looks++) {
        await pause(0.3);
        row = await get(path);
      }
      if (row.state === "sent") toast(t("这次送到了", "It has been sent"));
      else toast(dotted(t("还是没送到", "Still not sent"), sendTrouble(row)), "bad");
      announceChange();
      await showOutbox();
    },
    "quiet",
  );

function giveUp(path, text, consequence) {
  const verb = t("放弃", "Give up");
  const content = () => [h("blockquote.written", text), h("p", consequence)];
  return button(
    verb,
    async () =>
      (await ask({
        title: t("不要这条了？", "Give this up?"),
        content: content(),
        verb,
        danger: true,
        work: () => remove(path),
      })) && changed(),
    "quiet danger",
  );
}

function rowView(row, withActions) {
  const path = `/outbox/${encodeURIComponent(row.id)}`;
  const text = clipped(row.text) || (row.image ? t("[图片]", "[Image]") : "…");
  const tries = row.attempts > 1 && t(`试了 ${row.attempts} 次`, `${row.attempts} tries`);
  const about = dotted(
    placeName(row.chat),
    kindName(row.kind),
    moment(row.createdAt),
    tries,
    row.state !== "sent" && sendTrouble(row),
    row.nextTry && t(`${relative(row.nextTry)}再试`, `next try ${relative(row.nextTry)}`),
  );
  const lost = t(
    "这条回复里还没发出的部分都不会再发。",
    "What has not left of this reply never will.",
  );
  const actions = withActions && [resend(path), giveUp(path, text, lost)];
  return entry(text, about, tag(...STATES[row.nextTry ? "refused" : row.state]), actions);
}

function turnView(turn) {
  const path = `/aside/${encodeURIComponent(turn.id)}`;
  const text = clipped(turn.messages.map((message) => message.text).join("\n"));
  const about = dotted(
    placeName(turn.scope),
    moment(turn.at),
    t(turn.reason, turn.reasonEn),
  );
  return entry(
    text,
    about,
    tag(t("没能回答", "Unanswered"), "bad"),
    retry(path),
    giveUp(
      path,
      text,
      t("这些消息会被丢掉，她不会再回。", "These messages are thrown away, unanswered."),
    ),
  );
}

const jobView = ({ name, at }) =>
  entry(
    h("code", name),
    moment(at),
    tag(t("连续出错五次", "Crashed five times"), "bad"),
    retry("/jobs/aside", { name }),
  );

function parkedView({ kind, cause, count, since, again }) {
  const path = `/jobs/parked/${encodeURIComponent(kind)}`;
  const text = t(`${workName(kind)}：${count} 处`, `${workName(kind)}: ${count}`);
  const next = again
    ? t(`${moment(again)} 再试`, `next try ${moment(again)}`)
    : t("改了模型设置会再试", "tried again when the model's settings change");
  return entry(
    text,
    dotted(moment(since), workTrouble(cause), next),
    tag(t("先搁着", "Parked"), "warn"),
    retry(path),
    giveUp(
      path,
      text,
      t("这些不会再补做，聊天原文都还在。", "This is left undone. The messages themselves stay."),
    ),
  );
}

async function trouble(newest) {
  const lists = await Promise.all([
    paged("/outbox", { trouble: true }, (row) => rowView(row, true)),
    paged("/aside", {}, turnView),
    paged("/jobs/aside", {}, jobView),
    paged("/jobs/parked", {}, parkedView),
  ]);
  if (lists.some(Boolean)) return lists;
  return (await newest).items.some(isOverdue)
    ? light(t("有消息还在排队，连上以后就会发。", "Some messages wait for a connection."), "warn")
    : light(t("一条都没落下。", "Nothing was missed."), "good");
}

export function showOutbox() {
  const nothing = empty(
    t(
      "她发到 QQ、微信、DSH 和 B 站的每一条，都会记在这里。",
      "Whatever she sends to QQ, WeChat, DSH or Bilibili is listed here.",
    ),
  );
  return Promise.all([
    show($("#trouble"), () => trouble(get("/outbox", { limit: 50 }))),
    show($("#rows"), () => paged("/outbox", { limit: 20 }, (row) => rowView(row, false), nothing)),
  ]);
}
