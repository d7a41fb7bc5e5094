// Every setting, from the server's description of them. Only what was changed is saved.

import { announceChange, button, onClick, onSubmit, toast } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { $, fill, h } from "../lib/dom.js";
import { draft } from "../lib/drafts.js";
import { dotted, listed, reasonWords, t } from "../lib/language.js";
import { folded, followTabs, note, show } from "../lib/views.js";
import { showBili } from "../parts/bili.js";
import { dshSetup } from "../parts/dsh-setup.js";
import { showEmbedder } from "../parts/embedder.js";
import {
  blame,
  fieldView,
  flatten,
  nested,
  reveal,
  suggest,
  valueAt,
  valuesOf,
} from "../parts/form.js";
import { allLinks, experimental, linkSetup } from "../parts/links.js";
import { testModel } from "../parts/model-test.js";
import { presetPicker } from "../parts/presets.js";
import { qqSetup, testQQ } from "../parts/qq-setup.js";
import { showStickers } from "../parts/stickers.js";
import { voiceSample } from "../parts/voice.js";

const links = await allLinks();
// Which sections share a tab. "" is the settings outside any section; the last tab takes the rest.
const TABS = {
  identity: [t("她和你", "Her and you"), "", "persona"],
  schedule: [t("作息与关心", "Day and care"), "schedule", "care"],
  mood: [t("心情", "Mood"), "mood"],
  memory: [t("记忆", "Memory"), "memory", "embeddings"],
  diary: [t("日记", "Diary"), "diary", "journal", "notebook"],
  model: [t("模型", "Models"), "llm", "limits"],
  world: [t("她的世界", "Her world"), "web", "voice", "day"],
  ...Object.fromEntries(links.map(({ name, title }) => [name, [t(...title), name]])),
  qq: ["QQ", "qq", "identity"],
  dsh: ["DSH", "desktop", "outbound"],
  bili: [t("B 站", "Bilibili"), "bili"],
  other: [t("其他", "Other")],
};
const OWN_CONTROLS = { "persona.preset": { control: presetPicker(true), kind: "rows", help: "" } };
const OVER_A_PRESET = [
  "selfName",
  "persona.relationMode",
  "persona.relation",
  "persona.gender",
  "persona.apparentAge",
  "persona.character",
  "persona.speakingStyle",
  "persona.background",
];
const TIME_FIELD = { placeholder: "--:--", look: "number" };

const kept = draft("settings");
const { items: described } = await get("/console/forms/settings");
const sections = [
  {
    key: "",
    label: t("基本", "Basics"),
    fields: described.filter((field) => field.kind !== "group"),
  },
  ...described.filter((field) => field.kind === "group"),
].map((section) => ({ ...section, box: h("div.stack") }));
const overrides = h("div.row");
let views = [];

const changed = () => views.filter((view) => JSON.stringify(view.read()) !== view.saved);
const changesIn = (key) => nested(valuesOf(changed()))[key] ?? {};

/** Keys are left out of a draft: the browser's storage is no place for them. */
function withoutSecrets(view) {
  const blanked = (row) => ({
    ...row,
    ...Object.fromEntries(
      view.fields
        .filter((inner) => inner.secret && row[inner.key] !== "__KEEP__")
        .map((inner) => [inner.key, ""]),
    ),
  });
  return [view.name, view.fields.length ? view.read().map(blanked) : view.read()];
}

/** Some of these are folded away, and would otherwise undo the choice of a preset unseen. */
function noteOverrides() {
  const isOwn = (view) =>
    String(view.read()).trim() && String(view.read()) !== String(view.default);
  const own = views.filter((view) => OVER_A_PRESET.includes(view.name) && isOwn(view));
  const names = listed(own.map((view) => view.label));
  function clear() {
    for (const view of own) view.input.value = view.default;
    noteChanges();
  }
  fill(
    overrides,
    own.length > 0 && [
      note(
        t(
          `这几项你自己填过，选哪个性格都以你填的为准：${names}`,
          `You filled these in, so they override every preset: ${names}`,
        ),
      ),
      button(t("改用性格里的", "Use the preset's"), clear, "quiet"),
    ],
  );
}

function noteChanges() {
  noteOverrides();
  const now = changed();
  for (const view of views) view.element.classList.toggle("changed", now.includes(view));
  kept.write(Object.fromEntries(now.filter((view) => !view.secret).map(withoutSecrets)));
  fill(
    $("#changes"),
    t(
      `改了 ${now.length} 项，还没保存`,
      `${now.length} unsaved change${now.length > 1 ? "s" : ""}`,
    ),
  );
  $("#save").hidden = !now.length;
}

function withHeadings(some) {
  return some.map((view, at) => [
    view.group !== (some[at - 1]?.group ?? "") && h("h3", view.group),
    view.element,
  ]);
}

/** The `unsaved` fields stay as they are. A draft would not bring back a key. */
function showForm(settings, unsaved = []) {
  const drafted = kept.read() ?? {};
  function viewOf(plain) {
    const isTime = /^care\.\w*routine\./i.test(plain.name);
    const field = { ...plain, ...(isTime ? TIME_FIELD : OWN_CONTROLS[plain.name]) };
    const stored = fieldView(field, valueAt(settings, field.name));
    const shown =
      unsaved.find((view) => view.name === field.name) ??
      (field.name in drafted ? fieldView(field, drafted[field.name]) : stored);
    return { ...shown, saved: JSON.stringify(stored.read()) };
  }
  views = sections.flatMap(({ key, fields, box }) => {
    const own = flatten(fields, key && `${key}.`)
      .map(viewOf)
      .sort((a, b) => Boolean(a.group) - Boolean(b.group));
    const isWorthFolding = own.filter((view) => !view.common).length > 2 && own.length > 4;
    const isShown = (view) => view.common || !isWorthFolding;
    const rest = own.filter((view) => !isShown(view));
    const fold =
      rest.length > 0 &&
      folded(t(`更多设置（${rest.length}）`, `More settings (${rest.length})`), withHeadings(rest));
    if (fold)
      fold.open = Boolean($("details[open]", box)) || rest.some((view) => view.name in drafted);
    fill(box, withHeadings(own.filter(isShown)), fold);
    return own;
  });
  views.find((view) => view.name === "persona.preset").element.after(overrides);
  suggest(
    views.find((view) => view.name === "timezone"),
    Intl.supportedValuesOf("timeZone"),
  );
  noteChanges();
}

const reload = async () => showForm(await get("/config"), changed());

function adopt(settings) {
  kept.clear();
  showForm(settings);
  announceChange();
}

/** Save what was changed, if anything. A refusal is put beside its field. */
async function save() {
  if (!changed().length) return;
  try {
    adopt(await post("/config", nested(valuesOf(changed()))));
  } catch (error) {
    blame(views, error);
    throw new Error(t("有一项不对，什么都没有保存。", "One value is wrong, so nothing was saved."));
  }
  toast(t("保存好了", "Saved"));
}

const card = (title, help, ...content) =>
  h(
    "section.card",
    h("header", h("div", h("h2", title), help && h("p", help))),
    h("div.stack", content),
  );

function lateCard(title, load) {
  const box = h("div.stack");
  load(box);
  return card(title, "", box);
}

const resetAll = () =>
  ask({
    title: t("恢复默认设置？", "Go back to the defaults?"),
    content: h(
      "p",
      t(
        "称呼、性格、作息、模型名和各种开关都会回到默认，QQ 和 B 站要重新打开才会连上。密钥、你的 QQ 号和允许名单会保留；记忆和日记不受影响。",
        "Names, persona, routine, model names and every switch go back to their defaults, so QQ and Bilibili stay off until you switch them on. Keys, your QQ number and the allow lists stay, as do memories and the diary.",
      ),
    ),
    verb: t("恢复默认", "Reset"),
    danger: true,
    async work() {
      adopt(await post("/config", { reset: true }));
      toast(t("已经恢复默认", "Back to the defaults"));
    },
  });

async function testAlerts() {
  const { ok, items, reason } = await post("/alerts/test", {
    urls: changesIn("alerts").urls?.split(/\s+/).filter(Boolean),
  });
  const failed = items.find((one) => !one.ok);
  if (!ok) throw new Error(dotted(failed?.service, reasonWords(failed?.reason ?? reason)));
  toast(t("发出去了，看看收到没有", "Sent. See whether it arrived"));
}

function modelTester() {
  const report = h("div");
  const test = async () => {
    fill(report);
    const { words, lacks } = await testModel(changesIn("llm"));
    for (const view of views) if (view.name.startsWith("llm.")) view.complain("");
    toast(words);
    fill(report, lacks);
  };
  const tryIt = () => test().catch((error) => blame(views, error));
  return h("div.stack", h("div", button(t("测试模型", "Test the model"), tryIt)), report);
}

// What a section or a tab offers besides its fields. A tab's is loaded when it is first opened.
const SECTION_TOOLS = {
  llm: modelTester,
  voice: () => voiceSample(() => changesIn("voice")),
  qq: () => testQQ(save),
  alerts: () => button(t("发一条测试通知", "Send a test alert"), testAlerts),
};
const linkCard = (link) => (panel) =>
  panel.prepend(card([t("绑定", "Link"), experimental(link)], "", linkSetup(link, reload)));
const TAB_CARDS = {
  ...Object.fromEntries(links.map((link) => [link.name, linkCard(link)])),
  memory: (panel) =>
    panel.append(
      lateCard(t("索引", "The index"), (box) =>
        addEventListener("fish:state", showEmbedder(box, save)),
      ),
    ),
  qq(panel) {
    panel.firstChild.after(
      lateCard(t("接上 NapCat", "Connect NapCat"), (box) => show(box, () => qqSetup(reload))),
    );
    panel.append(lateCard(t("表情包", "Stickers"), showStickers));
  },
  dsh: (panel) =>
    panel.prepend(lateCard(t("装进 DSH", "Install into DSH"), (box) => show(box, dshSetup))),
  bili: (panel) =>
    panel.append(
      lateCard(t("在 B 站", "On Bilibili"), (box) => showBili(box, () => changesIn("bili").cookie)),
    ),
  other: (panel) =>
    panel.append(
      card(
        t("重新开始", "Starting over"),
        "",
        h(
          "div.row",
          h(
            "a.button",
            { href: "/home/welcome" },
            t("再走一遍初次见面", "Run the first-run guide"),
          ),
          button(t("恢复默认设置", "Reset the settings"), resetAll, "danger"),
        ),
      ),
    ),
};

const placed = Object.values(TABS).flatMap(([, ...keys]) => keys);
const openers = {};
for (const [name, [label, ...keys]] of Object.entries(TABS)) {
  const own = keys.length
    ? keys.map((key) => sections.find((section) => section.key === key))
    : sections.filter((section) => !placed.includes(section.key));
  const cards = own.map(({ key, label, help, box }) =>
    card(label, help, box, key in SECTION_TOOLS && h("div", SECTION_TOOLS[key]())),
  );
  const panel = h("div.panel", { "data-tab": name, hidden: true }, cards);
  $(".tabs").append(h("a", { href: `#${name}` }, label));
  $("#panels").append(panel);
  openers[name] = () => (delete openers[name], TAB_CARDS[name]?.(panel));
}

showForm(await get("/config"));
followTabs(openers);
const linked = views.find(
  (view) => view.name === new URLSearchParams(location.search).get("field"),
);
if (linked) reveal(linked);
$("#panels").addEventListener("input", () => (fill($("#save [role=alert]")), noteChanges()));
onSubmit($("#save"), save);
onClick($("#discard"), async () => adopt(await get("/config")));
