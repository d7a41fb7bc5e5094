// "Why this?": what a turn remembered, did, saw and cost.

import { get } from "../lib/api.js";
import { openDialog } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { dotted, number, percent, t, wording } from "../lib/language.js";
import { dayName, moment } from "../lib/time.js";
import { figures, folded, item, items, note, section, show, tag } from "../lib/views.js";
import { money } from "./money.js";

const roleName = wording({
  system: t("设定", "System"),
  user: t("你", "You"),
  assistant: t("她", "She"),
  tool: t("工具", "Tool"),
});

function memoryView({ id, text, cue, score }) {
  const link = h("a", { href: `/home/memory?${new URLSearchParams({ open: id })}` }, text);
  const sureness =
    cue === "hint" ? tag(t("隐约记得", "Vague"), "warn") : tag(t("记得清楚", "Clear"), "sea");
  return item(link, t(`相关度 ${percent(score)}`, `${percent(score)} relevant`), sureness);
}

const diaryView = ({ date, text }) =>
  item(text, h("a", { href: `/home/diary#${date}` }, dayName(date)));

const sourceView = ({ url, title, read }) =>
  item(
    h("a", { href: url, target: "_blank", rel: "noreferrer" }, title || url),
    url.split("/")[2],
    read ? tag(t("打开读了", "Read"), "sea") : tag(t("搜到的", "Found")),
  );

function toolViews(steps) {
  const results = steps.filter((step) => step.role === "tool");
  const calls = steps.flatMap((step) => step.tool_calls ?? []);
  return calls.map((call, at) =>
    h(
      "li",
      h(
        "div.stack.grow",
        h("b", call.function.name),
        h("pre", call.function.arguments),
        note(results[at]?.content),
      ),
    ),
  );
}

function traceView({ notes, steps, prompt, usage, ...turn }) {
  const input = usage.cached + usage.uncached;
  const tools = toolViews(steps);
  const sent = prompt.map((part) =>
    section(roleName(part.role), h("pre", part.content || JSON.stringify(part.tool_calls))),
  );
  return [
    h("blockquote.written", turn.reply),
    turn.level > 0 &&
      h(
        "p.callout",
        t(
          "模型服务不肯收完整的请求，所以这次少带了一些内容。",
          "The service refused the full request, so something was left out.",
        ),
      ),
    section(
      t("她想起了", "She remembered"),
      items(
        [...(notes.memory ?? []), ...(notes.known ?? [])].map(memoryView),
        note(
          t(
            "没有哪条记忆和这句话特别有关。她平时记着的事，在下面的完整提示词里。",
            "No memory stood out. What she always has in view is in the full prompt below.",
          ),
        ),
      ),
    ),
    notes.diary?.length > 0 &&
      section(t("她翻到的日记", "From the diary"), items(notes.diary.map(diaryView))),
    notes.web && section(t("她在网上看了", "From the web"), items(notes.web.map(sourceView))),
    notes.care?.hint &&
      section(t("她留意到", "She noticed"), h("p", t(notes.care.hint.advice, notes.care.hint.en))),
    section(t("她用的工具", "Tools"), items(tools, note(t("没有用工具。", "None.")))),
    section(
      t("花了多少", "Tokens and cost"),
      figures(
        [t("读入 token", "Tokens in"), number(input)],
        [t("命中缓存", "Cached"), percent(usage.cached / (input || 1))],
        [t("写出 token", "Tokens out"), number(usage.output)],
        turn.cost != null && [t("约合", "About"), money(turn.cost)],
      ),
      note(dotted(turn.model, moment(turn.at))),
    ),
    folded(
      t(
        `她看到的完整提示词（${prompt.length} 段）`,
        `The whole prompt (${prompt.length} messages)`,
      ),
      sent,
    ),
  ];
}

export function openWhy(turn) {
  const { body } = openDialog(t("为什么这么说？", "Why this?"), "drawer");
  return show(body, async () => traceView(await get(`/turns/${encodeURIComponent(turn)}`)));
}
