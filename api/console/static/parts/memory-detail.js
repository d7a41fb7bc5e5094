// One memory: where it came from, how it fades, and all that can be done to it.

import { busy, button } from "../lib/actions.js";
import { get, patch, post } from "../lib/api.js";
import { ask, openDialog } from "../lib/dialogs.js";
import { $, fill, h } from "../lib/dom.js";
import { dotted, percent, t } from "../lib/language.js";
import { dayName, dayOf, moment, relative } from "../lib/time.js";
import { facts, item, items, labelled, note, section, select, show, tag } from "../lib/views.js";
import { KINDS, fadingCurve, fadingWords } from "./fading.js";
import { forget } from "./forgetting.js";
import { channelName } from "./message.js";
import { OWNER, naming, placeName, scope } from "./scopes.js";

const ARCHIVED = {
  faded: t("淡忘了", "Faded"),
  superseded: t("被新的取代", "Superseded"),
  retracted: t("已撤回", "Retracted"),
};

/** Who 我 is in it. */
function speakerName({ speaker, name }) {
  if (!speaker) return t("你写的", "Written by you");
  return dotted(name, placeName(speaker === "owner" ? OWNER : `person:${speaker}`));
}

export const memoryTags = (memory) => [
  memory.scope.startsWith("group") && tag(speakerName(memory), "sea"),
  h("span.tag.kind", KINDS[memory.kind]),
  memory.pinned && tag(t("钉住", "Pinned"), "sea"),
  memory.shared && tag(t("在哪都知道", "Known anywhere"), "warn"),
  memory.state in ARCHIVED && tag(ARCHIVED[memory.state]),
  !memory.source.verified
    ? tag(t("来源不明", "Unverified"), "bad")
    : !memory.confirmed && tag(t("她猜的", "Her guess"), "warn"),
];

/** Ask for a memory's text, kind and importance. `save` gets only what was changed. */
async function compose(title, memory, save) {
  const text = h(
    "textarea",
    { required: true, placeholder: t("我对花生过敏", "I am allergic to peanuts") },
    memory.text,
  );
  const kind = select(Object.entries(KINDS), memory.kind);
  const importance = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: "any",
    value: memory.importance,
  });
  function read() {
    const weight = Number(Number(importance.value).toFixed(2));
    // Importance alone keeps neither what merely happened nor what nobody has vouched for.
    const wouldFade =
      ["event", "emotion"].includes(kind.value) || memory.source?.verified === false;
    return {
      text: text.value,
      kind: kind.value,
      importance: weight,
      pinned: weight === 1 && wouldFade,
    };
  }
  const before = memory.id ? { ...read(), pinned: read().pinned && memory.pinned } : {};
  return ask({
    title: await naming(title, memory.scope),
    content: [
      labelled(t("一句话", "In one sentence"), text),
      labelled(t("种类", "Kind"), kind),
      labelled(
        t("有多重要（拉到最右就不会淡忘）", "Importance (at the far right it never fades)"),
        importance,
      ),
    ],
    work: () =>
      save(
        Object.fromEntries(
          Object.entries(read()).filter(([name, value]) => value !== before[name]),
        ),
      ),
  });
}

export function addMemory() {
  const blank = { text: "", kind: "fact", importance: 0.6 };
  return compose(t("告诉她一件事", "Tell her something"), blank, (values) =>
    post("/memories", { scope, ...values }),
  );
}

const swap = (memory, work) =>
  ask({
    title: t("换回这个说法？", "Go back to this?"),
    content: facts(
      [t("恢复", "Restored"), memory.text],
      [t("收进归档", "To the archive"), memory.successorText],
    ),
    verb: t("恢复", "Restore"),
    work,
  });

const mayShare = (memory) =>
  memory.scope === OWNER && memory.state === "active" && memory.source.verified;

function sharing(memory, edit) {
  const box = h("input", { type: "checkbox", role: "switch", checked: memory.shared });
  box.onchange = async () => {
    const shared = box.checked;
    box.checked = memory.shared; // until the server has agreed
    await busy(box, () => edit({ shared }));
  };
  return h(
    "section",
    h("label.field.switch", t("在哪都可以知道", "Fine to know anywhere"), box),
    note(
      t(
        "打开后，她在群里、和别人聊天时也知道这句话，并且可能说出来。这句话被她改写后会自动关上。",
        "She will know this sentence in groups and with other people, and may say it there. It turns off if she rewrites the sentence.",
      ),
    ),
  );
}

function details(memory) {
  const { source, history, halfLifeDays } = memory;
  const halfLife =
    halfLifeDays &&
    t(
      `不再提起的话，每 ${Math.round(halfLifeDays)} 天淡一半`,
      `unless it comes up, it halves every ${Math.round(halfLifeDays)} days`,
    );
  const version = (old) =>
    item(old.text, `${dayName(dayOf(old.validFrom))} – ${dayName(dayOf(old.until))}`);
  return [
    section(
      t("淡忘曲线", "Fading curve"),
      fadingCurve(memory, 110, true),
      note(dotted(fadingWords(memory), halfLife)),
    ),
    section(
      t("怎么知道的", "Source"),
      source.snippet && h("blockquote.written", source.snippet),
      facts(
        [
          t("来自", "From"),
          dotted(
            source.messageIds.length
              ? channelName(source.channel)
              : t("直接写入", "Entered directly"),
            source.name,
            memory.name,
          ),
        ],
        [t("记下于", "Since"), moment(memory.validFrom)],
        [t("最近一次", "Last seen"), relative(memory.lastSeen)],
        [t("想起过", "Recalled"), t(`${memory.hits} 次`, `${memory.hits} times`)],
        [t("重要程度", "Importance"), percent(memory.importance)],
        [t("把握", "Confidence"), percent(memory.confidence)],
      ),
    ),
    history.length > 0 &&
      section(t("以前的说法", "Earlier versions"), items(history.toReversed().map(version))),
  ];
}

/** `onChange` is called after each change, with its plan after a delete. */
export function openMemory(id, onChange) {
  const title = t("一段记忆", "A memory");
  const dialog = openDialog(title, "drawer");
  const path = `/memories/${encodeURIComponent(id)}`;

  function changed(memory) {
    fill(dialog.body, view(memory));
    dialog.querySelector(".row button").focus();
    onChange();
  }

  async function drop() {
    const plan = await forget(t("彻底忘掉这件事？", "Forget this for good?"), { memory: id });
    if (!plan) return;
    dialog.close();
    onChange(plan);
  }

  function view(memory) {
    const edit = async (changes) => changed(await patch(path, changes));
    const act = (verb) => async () => changed(await post(`${path}/${verb}`));
    const restore = () => (memory.successorText ? swap(memory, act("restore")) : act("restore")());
    const actions = [
      memory.state !== "active" && button(t("恢复", "Restore"), restore, "primary"),
      button(t("纠正", "Correct"), () =>
        compose(t("纠正这段记忆", "Correct this memory"), memory, edit),
      ),
      !memory.confirmed && button(t("没错", "Confirm"), () => edit({ confirmed: true })),
      button(memory.pinned ? t("不钉了", "Unpin") : t("钉住", "Pin"), () =>
        edit({ pinned: !memory.pinned }),
      ),
      memory.history.length > 0 && button(t("撤销修改", "Undo"), act("undo")),
      button(t("删除", "Delete"), drop, "danger"),
    ];
    dialog.body.dataset.kind = memory.kind;
    return [
      h("section", h("p.sentence.written", memory.text), h("div.row", memoryTags(memory))),
      h("div.row", actions),
      mayShare(memory) && sharing(memory, edit),
      details(memory),
    ];
  }

  return show(dialog.body, async () => {
    const memory = await get(path);
    fill($("h2", dialog), await naming(title, memory.scope));
    return view(memory);
  });
}
