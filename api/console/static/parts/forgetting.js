// The one dialog behind every delete: it shows the plan, and applies what was shown and ticked.

import { button, pause, toast } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { fill, h } from "../lib/dom.js";
import { dotted, listed, number, t, wording } from "../lib/language.js";
import { moment } from "../lib/time.js";
import { note } from "../lib/views.js";
import { naming, placeName } from "./scopes.js";

const AT_ONCE = 30;
const kindName = wording({
  memory: t("记忆", "Memory"),
  version: t("记忆的一个说法", "Version of a memory"),
  source: t("记忆的出处", "Source of a memory"),
  line: t("消息", "Message"),
  reply: t("她的话", "Her line"),
  elsewhere: t("她在别处说的话", "Her line elsewhere"),
  picture: t("图片", "Picture"),
  reminder: t("提醒", "Reminder"),
  change: t("对提醒的改动，会改回去", "Change to a reminder, to be reverted"),
  note: t("笔记", "Note"),
  digest: t("日记摘要", "Digest"),
  day: t("日记小结", "Day's notes"),
  mood: t("心情记录", "Mood note"),
  wish: t("提过的要求", "Your request"),
  draft: t("动态草稿", "Draft post"),
  outbound: t("代发记录", "Sent for you"),
});

export function itemView({ kind, text, at, detail, pictures }) {
  const picture = (id) =>
    h("img", {
      src: `/media/${encodeURIComponent(id)}`,
      alt: kindName("picture"),
      loading: "lazy",
    });
  const when = kind !== "reminder" && at && moment(at);
  const whose = kind === "elsewhere" ? placeName(detail) : kind !== "reply" && detail;
  return h(
    "div.doomed",
    { "data-what": kind },
    h("p.note", h("span.tag", kindName(kind)), " ", dotted(whose, when)),
    text && h("p.written", text),
    pictures.map(picture),
  );
}

/** A long list comes a few rows at a time. */
export function gradually(rows, view) {
  const list = h("ul.items");
  const more = button("", extend, "quiet more");
  function extend() {
    const shown = list.children.length;
    list.append(...rows.slice(shown, shown + (shown || AT_ONCE)).map((row) => h("li", view(row))));
    const left = rows.length - list.children.length;
    more.hidden = !left;
    fill(more, t(`还有 ${number(left)} 项，接着看`, `Show more (${number(left)} left)`));
  }
  extend();
  return [list, more];
}

function takenView({ taken, counts }) {
  const pictures = taken.flatMap((item) => item.pictures).length;
  const all = Object.entries(pictures ? { ...counts, picture: pictures } : counts);
  const unlisted = Object.values(counts).reduce((sum, count) => sum + count, -taken.length);
  return h(
    "section.taken",
    h("h3", t("会删掉", "This goes")),
    note(listed(all.map(([kind, count]) => `${kindName(kind)} × ${number(count)}`))),
    gradually(taken, itemView),
    unlisted > 0 &&
      note(t(`更早的 ${number(unlisted)} 项也会删掉。`, `So do ${number(unlisted)} older ones.`)),
  );
}

function offeredView({ offered, taken }, ticked) {
  const all = h("input", { type: "checkbox", onchange: () => tick(offered, all.checked) });
  function tick(offers, on) {
    for (const { item } of offers) on ? ticked.add(item.id) : ticked.delete(item.id);
    for (const box of view.querySelectorAll("li input")) box.checked = ticked.has(box.value);
    all.checked = ticked.size === offered.length;
    all.indeterminate = !all.checked && ticked.size > 0;
    fill(count, t(`勾了 ${number(ticked.size)} 项`, `${number(ticked.size)} ticked`));
  }
  const row = (offer) =>
    h(
      "label.tick",
      h("input", {
        type: "checkbox",
        value: offer.item.id,
        checked: ticked.has(offer.item.id),
        onchange: (event) => tick([offer], event.target.checked),
      }),
      h("div", itemView(offer.item), h("div.along", offer.along.map(itemView))),
    );
  const count = h("span.note");
  const total = number(offered.length);
  const view = h(
    "section.offered",
    h(
      "h3",
      taken.length
        ? t("可能有关，勾上才删", "May be related: only what you tick goes")
        : t("勾上的才删", "Only what you tick goes"),
    ),
    offered.length > 1 && h("label.tick", all, t(`全选 ${total} 项`, `All ${total}`), count),
    gradually(offered, row),
  );
  tick([], true);
  return view;
}

/** Resolves to the plan once it has left the store, or to nothing if it was not applied. */
export async function forget(title, target) {
  const plan = await post("/deletions/plans", target);
  if (!plan.taken.length && !plan.offered.length)
    return toast(t("没有找到可以删的东西", "Nothing to delete was found"));
  // Nothing that is still to be listed is ticked for them.
  const suggested = plan.offered.slice(0, AT_ONCE).filter((offer) => offer.ticked);
  const ticked = new Set(suggested.map(({ item }) => item.id));
  const done = await ask({
    title: await naming(title, plan.scope),
    content: [
      h(
        "div.plan",
        { tabindex: 0 },
        plan.taken.length > 0 && takenView(plan),
        plan.offered.length > 0 && offeredView(plan, ticked),
      ),
      note(
        t(
          "由这些写成的日记摘要会一起删掉，再按剩下的重写。删了就找不回来；已有的备份、导出的文件和 DSH 的会话记录里还会有。",
          "Digests built on these go too, and are written again from what is left. This cannot be undone. Existing backups, exports and DSH's session log still hold it.",
        ),
      ),
    ],
    verb: t("彻底删除", "Delete for good"),
    danger: true,
    async work() {
      if (!plan.taken.length && !ticked.size) throw new Error(t("还没有勾选", "Nothing is ticked"));
      await post("/deletions", { plan: plan.id, ticked: [...ticked] });
      // A long delete goes on without the dialog.
      for (let tries = 0; tries < 40 && (await get("/memories/erasure")).removing; tries++)
        await pause(0.25);
    },
  });
  if (!done) return;
  toast(t("删掉了", "Deleted"));
  return plan;
}

export const forgetLine = (scope, line) =>
  forget(t("删掉这一句？", "Delete this line?"), { scope, line });

/** Say in `box` how far deleting has got. Only a search that finds nothing is called clean. */
export async function followErasure(box, plan, onChange) {
  const { state, reason } = await get("/memories/erasure");
  const say = (words, action) => fill(box, h("div.callout.row", h("span.grow", words), action));
  const again = (next = plan) => followErasure(box, next, onChange);
  if (state === "erasing") {
    say(t("正在从聊天记录和磁盘上清除…", "Erasing it from the journal and the disk…"));
    return pause(1).then(() => again());
  }
  if (state === "refused")
    return say(
      t(
        `已经删掉了，但 Redis 不肯重写它的文件，磁盘上可能还有（${reason}）。`,
        `It is deleted, but Redis refused to rewrite its files (${reason}).`,
      ),
      button(
        t("再试一次", "Try again"),
        () => post("/memories/erasure").then(() => again()),
        "quiet",
      ),
    );
  if (!plan?.words.length) return fill(box);
  const rest = { scope: plan.scope, mentions: plan.words, isShared: plan.isShared };
  const left = (await post("/deletions/plans", rest)).offered.length;
  async function review() {
    const next = await forget(t("这些还提到它", "These still mention it"), rest);
    if (next) (onChange(), again(next));
  }
  if (left)
    return say(
      t(
        `删掉了，不过还有 ${left} 处可能提到它。`,
        `It is deleted, but ${left} more may mention it.`,
      ),
      button(t("看一看", "Review them"), review, "quiet"),
    );
  say(
    t(
      "又查了一遍，已经清除干净。以前的备份、导出的文件和 DSH 的会话记录里还会有。",
      "A fresh search finds nothing: it is gone. Earlier backups, exports and DSH's session log still hold it.",
    ),
    h("a", { href: "/home/status#data" }, t("去替换旧备份", "Replace the backups")),
  );
}
