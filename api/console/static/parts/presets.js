// Choosing a preset, writing one's own, and importing a character card.

import { button, fileButton } from "../lib/actions.js";
import { get, post, put, remove } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { fill, h } from "../lib/dom.js";
import { listed, t } from "../lib/language.js";
import { facts, note } from "../lib/views.js";
import { blame, fieldView, valuesOf } from "./form.js";

const BUILT_IN_IN_ENGLISH = {
  fish: ["Fat Fish", "A round, lazy whale. Never in a hurry, never forgets you."],
  tsundere: ["Tsundere", "Sharp tongue, soft heart. Only she may scold you."],
  lifelike: ["Lifelike", "A person first. Short lines, opinions of her own."],
};

export const presetWords = ({ id, title, summary, builtIn }) =>
  t([title, summary], (builtIn && BUILT_IN_IN_ENGLISH[id]) || [title, summary]);

const pathOf = (id) => `/presets/${encodeURIComponent(id)}`;

/** Edit a preset of one's own, or make a new one from a copy of a built-in one. */
async function edit(id) {
  const [{ preset, builtIn }, form] = await Promise.all([
    get(pathOf(id)),
    get("/console/forms/preset"),
  ]);
  const target = builtIn ? `own-${Date.now().toString(36)}` : id;
  if (builtIn) preset.title = t(`我的${preset.title}`, `My ${preset.title}`);
  const views = form.items.map((field) =>
    fieldView({ ...field, name: field.key }, preset[field.key]),
  );
  const done = await ask({
    title: t("写她的性格", "Write a preset"),
    content: views.map((view) => view.element),
    work: () =>
      put(pathOf(target), valuesOf(views)).catch((error) => {
        blame(views, error);
        throw error; // the dialog stays open
      }),
  });
  return done && target;
}

const CARD_PARTS = {
  description: t("角色描述", "the description"),
  personality: t("性格", "the personality"),
  system_prompt: t("系统提示词", "the system prompt"),
  first_mes: t("开场白和对话示例", "the greeting and examples"),
  scenario: t("场景", "the scenario"),
  character_book: t("世界书", "the lore"),
  alternate_greetings: t("备用开场白", "other greetings"),
  assets: t("附带的图片", "its pictures"),
};
/** The server names each by its field in the card, and may add a figure. */
const partNames = (fields) => listed(fields.map((one) => CARD_PARTS[one.match(/\w+/)[0]] ?? one));

async function importCard(file) {
  const { id, preset, unused, tooLong } = await post("/presets/import?preview=true", file);
  const about = (preset.summary || preset.background || preset.character)
    .replaceAll("{{char}}", () => preset.title)
    .replaceAll("{{user}}", t("你", "you"));
  const done = await ask({
    title: t("导入这张角色卡？", "Import this card?"),
    content: [
      facts(
        [t("名称", "Title"), preset.title],
        [t("介绍", "About"), about.slice(0, 200)],
        [t("世界书", "Lore"), preset.lore.length],
      ),
      note(
        unused.length > 0 && t(`用不上：${partNames(unused)}`, `Not used: ${partNames(unused)}`),
      ),
      note(
        tooLong.length > 0 &&
          t(
            `太长了，会完整保存，但她每次只看得到前面一部分；放不下的常驻设定，提到它的触发词或标题时才给她看：${partNames(tooLong)}`,
            `Kept whole, but she sees only the start; constant lore that does not fit waits for its key or title: ${partNames(tooLong)}`,
          ),
      ),
    ],
    verb: t("导入", "Import"),
    work: () => post("/presets/import", file),
  });
  return done && id;
}

function discard(preset) {
  return ask({
    title: t(`删掉「${preset.title}」？`, `Delete “${preset.title}”?`),
    content: h(
      "p",
      t(
        "这份性格设定会被删掉。记忆和日记不受影响。",
        "The preset goes. Memories and the diary stay.",
      ),
    ),
    verb: t("删除", "Delete"),
    danger: true,
    work: () => remove(pathOf(preset.id)),
  });
}

/** A control for `persona.preset`. */
export const presetPicker = (withTools) => (field, value) => {
  const [choices, tools] = [
    h("div.choices", { role: "radiogroup", "aria-label": field.label }),
    h("div.row"),
  ];
  const element = h("div.stack", choices, withTools && tools);
  let presets = [];

  function choose(id) {
    value = id;
    const chosen = presets.find((preset) => preset.id === id);
    const thenReload = (work) => async (file) => {
      const made = await work(file);
      if (made) await load(made === true ? presets.find((preset) => preset.active).id : made);
    };
    fill(
      tools,
      chosen &&
        button(
          chosen.builtIn ? t("照着它写一个", "Write one from this") : t("编辑", "Edit"),
          thenReload(() => edit(id)),
          "quiet",
        ),
      fileButton(
        t("导入角色卡", "Import a card"),
        ".png,.json,.charx",
        thenReload(importCard),
        "quiet",
      ),
      chosen &&
        !chosen.builtIn &&
        !chosen.active &&
        button(
          t("删除", "Delete"),
          thenReload(() => discard(chosen)),
          "quiet danger",
        ),
    );
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  async function load(id) {
    presets = (await get("/presets")).items;
    const option = (preset) => {
      const [title, summary] = presetWords(preset);
      const radio = h("input", {
        type: "radio",
        name: "preset",
        checked: preset.id === id,
        onchange: () => choose(preset.id),
      });
      return h("label", radio, h("b", title), h("span.note", summary));
    };
    fill(choices, presets.map(option));
    choose(id);
  }

  load(value);
  return { element, input: choices, read: () => value };
};
