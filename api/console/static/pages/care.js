// Her care: the occasions, the owner's routine, what she read into replies, what was sent out.

import { announceChange, button, onClick, onSubmit, toast } from "../lib/actions.js";
import { get, post, remove } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { $, fill, h } from "../lib/dom.js";
import { dotted, listed, reasonWords, t, wording } from "../lib/language.js";
import { clock, dayOf, moment, today } from "../lib/time.js";
import { facts, figures, item, items, note, paged, show, table, tag } from "../lib/views.js";
import { eventName, occasionName, putOff } from "../parts/rhythm.js";
import { OWNER, placeName } from "../parts/scopes.js";

const feelingName = wording({
  sad: t("难过", "Sad"),
  unwell: t("不舒服", "Unwell"),
  anxious: t("焦虑", "Anxious"),
  angry: t("生气", "Angry"),
  tired: t("累", "Tired"),
  better: t("好些了", "Better"),
  glad: t("高兴", "Glad"),
});
const wishName = wording({
  stop: t("别再主动找", "Do not speak first"),
  resume: t("可以主动找了", "Speak first again"),
  pause: t("先安静一阵", "Quiet for now"),
  hours: t("这个时段别找", "Not in these hours"),
  fewer: t("少找一点", "Less often"),
  more: t("多找一点", "More often"),
  topic: t("别提", "Do not bring up"),
  call: t("称呼", "Form of address"),
  style: t("说话方式", "Way of talking"),
});
const wishWords = ({ kind, value }) => [wishName(kind), value].filter(Boolean).join(t("：", ": "));
const READING_TONES = { praise: "good", teasing: "good", annoyance: "warn", request: "sea" };
const DECISIONS = {
  spoke: [t("说了", "Said"), "good"],
  rehearsed: [t("演习", "Dry run"), "sea"],
  held: [t("忍住了", "Held back"), ""],
  dropped: [t("没发", "Dropped"), ""],
};

function occasionView({ kind, enabled, muted, at, impossible, movedBy }) {
  async function turn({ target }) {
    try {
      await post("/config", { care: { occasions: { [kind]: target.checked } } });
      if (muted) await remove(`/care/muted/${kind}`).then(refresh);
    } catch (error) {
      target.checked = !target.checked;
      toast(error.message, "bad");
    }
  }
  return h(
    "li",
    h(
      "label.grow",
      { for: `occasion-${kind}` },
      occasionName(kind),
      " ",
      at && h("time.note", dayOf(at) === today() ? clock(at) : moment(at)),
    ),
    muted && tag(t("你让她别提了", "You asked her not to"), "warn"),
    impossible && tag(t(`赶不上：${impossible.zh}`, `Cannot happen: ${impossible.en}`), "warn"),
    movedBy && !impossible && tag(putOff(movedBy), "sea"),
    h("input", {
      id: `occasion-${kind}`,
      type: "checkbox",
      role: "switch",
      checked: enabled && !muted,
      onchange: turn,
    }),
  );
}

function usualTime(usual) {
  if (!usual) return h("span.note", "—");
  const origin = {
    default: tag(t("默认", "Default")),
    set: tag(t("你填的", "Set"), "sea"),
    said: tag(t(`说过 ${usual.timesSaid} 次`, `Said ${usual.timesSaid}×`), "good"),
    extracted: tag(t("聊天里提过", "Mentioned"), "good"),
  };
  return h("span.row", h("time", usual.at), origin[usual.origin]);
}

function confirmed(title, consequence, verb, work) {
  return ask({
    title,
    content: h("p", consequence),
    verb,
    danger: true,
    work: () => work().then(refresh),
  });
}

function routineView({ routine }) {
  const hasLearned = routine.some((one) =>
    [one.workday, one.restDay].some((usual) => usual?.origin === "said"),
  );
  const forget = () =>
    confirmed(
      t("忘掉学到的作息？", "Forget the learned times?"),
      t("她会从头学起。你自己填的时间不受影响。", "She learns afresh. Times that you set stay."),
      t("忘掉", "Forget"),
      () => remove("/care/routine"),
    );
  return [
    table(
      ["", t("工作日", "Work days"), t("休息日", "Rest days")],
      routine.map((one) => [eventName(one.event), usualTime(one.workday), usualTime(one.restDay)]),
    ),
    hasLearned &&
      h("div", button(t("忘掉学到的", "Forget what she learned"), forget, "quiet danger")),
  ];
}

function wishView({ scope, speaker, name, kind, value }) {
  const undo = () =>
    post("/care/wishes", { scope, speaker, kind, value, undo: true }).then(refresh);
  return item(
    wishWords({ kind, value }),
    scope !== OWNER && dotted(name, speaker && placeName(speaker), placeName(scope)),
    button(t("撤销", "Undo"), () => undo().then(announceChange), "quiet"),
  );
}

async function wishesView({ concernedUntil }) {
  const reassure = () => remove("/care/concern").then(refresh);
  const example = t(
    "还没有。直接跟她说就行，比如「周末别找我」「叫我阿青」。",
    "None yet. Just tell her, such as “not at weekends” or “call me Qing”.",
  );
  return [
    concernedUntil &&
      h(
        "div.callout.stack",
        h(
          "p",
          t(
            `你说的话让她有些担心，这几天会多留意你。需要时可以打心理援助热线 12356。`,
            `Something you said worried her, so she takes extra care for some days. In mainland China the help line is 12356.`,
          ),
        ),
        h("div", button(t("我没事，不用担心", "I am all right"), reassure)),
      ),
    items((await get("/care/wishes")).items.map(wishView), note(example)),
  ];
}

function reactionView({ type, text, reason, at }) {
  if (type === "reset") return item(t("从头来过", "Started afresh"), moment(at));
  const unread = type === "unread" && tag(t("这个要求没能记下", "This wish could not be kept"), "bad");
  return item(
    text && `「${text}」`,
    moment(at),
    unread,
    reason && tag(reasonWords(reason), READING_TONES[reason.code]),
  );
}

const decisionView = ({ type, kind, text, reason, at }) =>
  item(
    text || reasonWords(reason) || occasionName(kind),
    dotted(kind && occasionName(kind), text && reasonWords(reason), moment(at)),
    tag(...DECISIONS[type]),
  );

const log = (types, render, nothing) =>
  paged(
    `/care/log?${types.map((type) => `type=${type}`).join("&")}`,
    { limit: 5 },
    render,
    note(nothing),
  );

async function outboundView() {
  const sent = ({ sentence: zh, tool, target, text, channel, at, failed }) => {
    const sentence = t(zh, `Sent by ${tool}${target && ` to ${target}`}`);
    return item(
      text ? h("blockquote", text) : sentence,
      dotted(text && sentence, !sentence.includes(channel) && channel, moment(at)),
      failed && tag(t("没成功", "Failed"), "bad"),
    );
  };
  const list = await paged("/outbound", { limit: 5 }, sent);
  if (!list) return note(t("还没有替你说过什么。", "Nothing has been said on your behalf."));
  const clear = () =>
    confirmed(
      t("清空这份记录？", "Clear this log?"),
      t("只删这里的记录，已经发出去的不会撤回。", "Only the log goes. What was sent stays sent."),
      t("清空", "Clear"),
      () => remove("/outbound"),
    );
  return [list, h("div", button(t("清空记录", "Clear the log"), clear, "quiet danger"))];
}

function refresh() {
  const state = get("/care");
  const reactions = async (care) => [
    figures(
      [t("一天最多找你", "A day, at most"), t(`${care.allowance} 次`, care.allowance)],
      [t("至少间隔", "At least apart"), t(`${care.gapMinutes} 分钟`, `${care.gapMinutes} min`)],
    ),
    facts(
      [
        t("还在观察", "Unsure until"),
        care.pendingUntil && t(`到${moment(care.pendingUntil)}`, moment(care.pendingUntil)),
      ],
    ),
    await log(
      ["reaction", "deepRead", "reset", "unread"],
      reactionView,
      t("你回她的关心时，她会留意你的语气。", "When you answer her care, she minds your tone."),
    ),
  ];
  return Promise.all([
    show($("#occasions"), async () => h("ul.items", (await state).occasions.map(occasionView))),
    show($("#wishes"), () => state.then(wishesView)),
    show($("#routine"), () => state.then(routineView)),
    show($("#reactions"), () => state.then(reactions)),
    show($("#decisions"), () =>
      log(
        Object.keys(DECISIONS),
        decisionView,
        t("她还没有主动找过你。", "She has not spoken first yet."),
      ),
    ),
    show($("#outbound"), outboundView),
  ]);
}

onSubmit($("#try"), async () => {
  const heard = await post("/care/try", { text: $("#try").text.value });
  const understanding = facts(
    [
      t("她的理解", "She takes it as"),
      heard.modelRead
        ? (reasonWords(heard.reading) ?? t("不是要求，也不是反馈", "Neither a wish nor feedback"))
        : t("模型没有回答，只看了作息", "No model answered, so only the routine was read"),
    ],
    [t("你的状态", "You seem"), heard.feeling && feelingName(heard.feeling)],
    [t("学到作息", "Routine learned"), listed(heard.learned.map((event) => eventName(event)))],
    [t("安危", "Safety"), heard.concern && t("她会担心你", "She would worry about you")],
    ...heard.wishes.map((wish) => [wish.undo ? t("撤销", "Undone") : t("要求", "Wish"), wishWords(wish)]),
    [t("知道你忙到", "Busy until"), heard.busyUntil && moment(heard.busyUntil)],
    [t("安静到", "Quiet until"), heard.quietUntil && moment(heard.quietUntil)],
    [t("回话时", "In her reply"), t(heard.hint, heard.hintEn) ?? reasonWords(heard.whyNoHint)],
    [
      t("之后", "Afterwards"),
      t(
        `一天最多 ${heard.allowance} 次，间隔 ${heard.gapMinutes} 分钟`,
        `At most ${heard.allowance} a day, ${heard.gapMinutes} min apart`,
      ),
    ],
  );
  fill($("#try output"), understanding);
});

onClick($("#reset"), () =>
  confirmed(
    t("从头来过？", "Start afresh?"),
    t(
      "次数和间隔回到设置里的值，你说过的“别再找我”、别找的时段和关掉的关心都会撤销。称呼和说话方式不变。",
      "The allowance and the gap go back to their settings, and a stop, your off hours and muted occasions are undone. Address and style stay.",
    ),
    t("重置", "Reset"),
    () => post("/care/reset"),
  ),
);
refresh();
