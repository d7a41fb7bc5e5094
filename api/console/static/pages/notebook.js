// Her notebook. The owner edits its fixed zone as Markdown; the rest follows the conversation.

import { button, onSubmit, toast } from "../lib/actions.js";
import { address, get, put } from "../lib/api.js";
import { $, fill, h } from "../lib/dom.js";
import { draft } from "../lib/drafts.js";
import { t, wording } from "../lib/language.js";
import { dayName } from "../lib/time.js";
import { empty, folded, note, select, show, tag } from "../lib/views.js";
import { inline } from "../parts/message.js";
import { presetWords } from "../parts/presets.js";
import { offerScopes, scope } from "../parts/scopes.js";

const SHOWN_TURNS = 6;
const titleInEnglish = wording({
  goals: "Goals",
  constraints: "Constraints and preferences",
  state: "Current state",
  todo: "To-do",
  decisions: "Key decisions",
  facts: "Verified facts",
  files: "Files, paths and commands",
  errors: "Errors and fixes",
});
let book;

const draftOf = () => draft(`notebook:${scope}:${book.preset}`);

function fixedView() {
  const written = book.fixed.filter((part) => part.notes.length);
  if (!written.length)
    return empty(
      t(
        "还是空白的。跟她说「记到笔记本上」，或者自己写。",
        "Still blank. Ask her to note something, or write it yourself.",
      ),
    );
  const unseen = new Set(book.leftOut);
  const noteView = (text) =>
    h(
      "li.written",
      inline(text),
      unseen.has(text) && [" ", tag(t("她可能看不到", "May be unseen"), "warn")],
    );
  const warning =
    unseen.size > 0 &&
    h(
      "p.callout",
      t(
        `笔记太长了，有 ${unseen.size} 条她聊天时可能看不到，已经标出来了。删掉一些，或者在设置里调高笔记本和上下文的字数上限。`,
        `The notes are too long: she may not see the ${unseen.size} that are marked. Remove some, or raise the notebook's and the context's limits in Settings.`,
      ),
    );
  const sections = written.map((part) =>
    h(
      "section.notes",
      h("h3", t(part.title, titleInEnglish(part.section, part.title))),
      h("ul", part.notes.map(noteView)),
    ),
  );
  return [warning, sections];
}

function savedWords({ leftOut, addedMeanwhile: { length: added } }) {
  if (leftOut.length)
    return [t("存下了，但她看不全", "Saved, but she cannot see all of it"), "bad"];
  if (!added) return [t("保存好了", "Saved")];
  return [
    t(`保存好了，她刚写的 ${added} 条也留着`, `Saved, with the ${added} that she wrote meanwhile`),
  ];
}

function editor() {
  const kept = draftOf();
  const {
    markdown,
    version,
    base = "",
  } = kept.read() ?? {
    base: book.fixedMarkdown,
    markdown: book.fixedMarkdown,
    version: book.version,
  };
  const text = h(
    "textarea.markdown",
    {
      "aria-label": "Markdown",
      spellcheck: "false",
      oninput: () => kept.write({ markdown: text.value, version, base }),
    },
    markdown,
  );
  const close = () => (kept.clear(), load(book.preset));
  const form = h(
    "form.stack",
    note(
      t(
        "用 Markdown 写：标题是分区，下面一行一条。自己加的标题会写在它下面每一条的前面，归到关键事实。",
        "Markdown: a heading for each section, and a line for each note. A heading of your own is put before each of its notes, under Verified facts.",
      ),
    ),
    text,
    h("p.problem", { role: "alert" }),
    h("div.row", h("button.primary", t("保存", "Save")), button(t("不改了", "Discard"), close)),
  );
  $("#edit").hidden = true;
  return onSubmit(form, async () => {
    const edit = { scope, preset: book.preset, markdown: text.value, version, base };
    toast(...savedWords(await put("/notebook", edit)));
    await close();
  });
}

function turnView(line) {
  const [, number, time, text] = line.match(/^(R\d+) \[(.*?)\] (.*)/s) ?? [, "", "", line];
  return h("li", h("span.note", `${number} · ${time}`), h("p.written", text));
}

function rollingView() {
  const turns = book.rolling.toReversed().map(turnView);
  if (!turns.length) return note(t("还没聊过。", "You have not talked yet."));
  return [
    h("ol.turns", turns.slice(0, SHOWN_TURNS)),
    turns.length > SHOWN_TURNS &&
      folded(
        t(`更早的 ${turns.length - SHOWN_TURNS} 轮`, `${turns.length - SHOWN_TURNS} earlier turns`),
        h("ol.turns", turns.slice(SHOWN_TURNS)),
      ),
    book.detail.length > 0 &&
      folded(
        t(`最近 ${book.detail.length} 轮的全文`, `The last ${book.detail.length} in full`),
        book.detail.map((turn) => h("pre", turn)),
      ),
  ];
}

const load = (preset) =>
  show($("#fixed"), async () => {
    book = await get("/notebook", { scope, preset });
    const days = book.archive
      .toReversed()
      .map(({ date }) =>
        h("a.tag.sea", { href: `${address("/home/diary", { scope })}#${date}` }, dayName(date)),
      );
    fill($("#rolling"), rollingView());
    fill($("#archive"), days.length ? h("div.days", days) : note(t("还没有。", "None yet.")));
    $("#edit").hidden = false;
    return draftOf().read() ? editor() : fixedView();
  });

$("#edit").addEventListener("click", () => $("textarea", fill($("#fixed"), editor())).focus());
offerScopes();
const [presets] = await Promise.all([get("/presets"), load()]);
const options = presets.items.map((preset) => [preset.id, presetWords(preset)[0]]);
fill(
  $("#preset"),
  select(options, book.preset, {
    "aria-label": t("哪种性格的", "Whose notebook"),
    onchange: (event) => load(event.target.value),
  }),
);
