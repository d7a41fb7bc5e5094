// One line of a conversation, as the chat and the diary show it.

import { h, whale } from "../lib/dom.js";
import { t, wording } from "../lib/language.js";
import { clock } from "../lib/time.js";
import { table } from "../lib/views.js";

export const channelName = wording({
  web: t("网页", "Web"),
  qq: "QQ",
  qqbot: t("QQ 机器人", "QQ bot"),
  wechat: t("微信", "WeChat"),
  alert: t("通知", "Alert"),
  dsh: "DSH",
  bili: t("B 站", "Bilibili"),
});

const ANY_MARKED = /(`[^`\n]{1,200}`|\*\*[^*\n]{1,200}\*\*)/;
const KINDS = {
  proactive: t("她先开口", "She spoke first"),
  reminder: t("提醒", "Reminder"),
  notice: t("通知", "Notice"),
};
const extraName = wording({
  image: t("图片", "Image"),
  sticker: t("表情", "Sticker"),
  quote: t("引用", "Quote"),
  forward: t("转发的聊天记录", "Forwarded"),
  card: t("分享", "Shared"),
  file: t("文件", "File"),
  voice: t("语音", "Voice"),
  poke: t("戳一戳", "Poke"),
  unreadable: t("读不了的内容", "Unreadable"),
});

function extraView({ kind, text, media, audio }) {
  if (audio) {
    // The sound is removed in time; her words stay.
    const src = `/media/${encodeURIComponent(audio)}`;
    const gone = ({ target }) => target.replaceWith(extraView({ kind, text }));
    return h("audio", { src, controls: true, preload: "metadata", onerror: gone });
  }
  const words = h("p.extra.written", `[${extraName(kind)}] ${text}`);
  if (!media) return words;
  const source = `/media/${encodeURIComponent(media)}`;
  // An image is removed in time; its caption stays.
  const picture = h("img", {
    src: source,
    alt: text || extraName(kind),
    onerror: () => link.replaceWith(words),
  });
  const link = h("a", { href: source, target: "_blank" }, picture);
  return link;
}

/** With `marked`, only what the server found to be Markdown is shown so: (´▽`) is a face. */
export function inline(text, marked) {
  if (marked?.length === 0) return [text];
  const literal = (piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pieces = marked ? new RegExp(`(${marked.map(literal).join("|")})`) : ANY_MARKED;
  const styled = (piece) =>
    piece[0] === "`"
      ? h("code", piece.replace(/^`+|`+$/g, ""))
      : h("b", piece.replace(/^\*+|\*+$/g, ""));
  return text.split(pieces).map((piece, at) => (at % 2 ? styled(piece) : piece));
}

function paragraph(text, marked) {
  const lines = text.split("\n");
  const headed = (part, at) => (at % 2 ? h("b", inline(part, marked)) : inline(part, marked));
  if (lines.length < 3 || !/^\|[-:| ]+$/.test(lines[1]))
    return h("p.written", text.split(/^#{1,6} (.+)/m).flatMap(headed));
  const [heads, , ...rows] = lines.map((line) =>
    line
      .replace(/^\||\|$/g, "")
      .split("|")
      .map((cell) => inline(cell.trim(), marked)),
  );
  return table(heads, rows);
}

/** Her code blocks, tables and emphasis. Links and images stay text, so nothing is ever fetched. */
export function herWords(text, marked = []) {
  const prose = (part) =>
    part
      .split(/\n{2,}/)
      .map((block) => block.trim())
      .filter(Boolean)
      .map((block) => paragraph(block, marked));
  return text
    .split(/^```.*$/m)
    .map((part, at) => (at % 2 ? h("pre", part.replace(/^\n|\n$/g, "")) : prose(part)));
}

export function messageView(line, ...meta) {
  const isHers = line.role === "assistant";
  const channel = line.chat.split(":")[0];
  const words =
    line.text && (isHers ? herWords(line.text, line.marked) : h("p.written", line.text));
  const kind = line.text ? line.kind : "picture";
  const marks = [
    line.chat.includes(":group:") && line.name,
    channel !== "web" && channelName(channel),
    KINDS[kind],
  ];
  return h(
    "li.message",
    { class: `${line.role} ${kind}` },
    isHers && whale(),
    h(
      "div",
      h("div.bubble", words, (line.extras ?? []).map(extraView)),
      h(
        "div.meta",
        h("time", { datetime: line.at }, clock(line.at)),
        marks.filter(Boolean).map((mark) => h("span", mark)),
        meta,
      ),
    ),
  );
}
