// Her care: the occasions, the owner's routine, what she read into replies, what was sent out.

import { button, onClick, onSubmit, toast } from "../lib/actions.js";
import { get, post, remove } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { $, fill, h } from "../lib/dom.js";
import { dotted, listed, reasonWords, t, wording } from "../lib/language.js";
import { clock, moment } from "../lib/time.js";
import { facts, figures, item, note, paged, show, table, tag } from "../lib/views.js";
import { eventName, occasionName } from "../parts/rhythm.js";

const feelingName = wording({
  sad: t("难过", "Sad"),
  unwell: t("不舒服", "Unwell"),
  anxious: t("焦虑", "Anxious"),
  angry: t("生气", "Angry"),
  tired: t("累", "Tired"),
  hungry: t("饿", "Hungry"),
  better: t("好些了", "Better"),
  glad: t("高兴", "Glad"),
});
const READING_TONES = { praise: "good", teasing: "good", annoyance: "warn", request: "sea" };
const DECISIONS = {
  spoke: [t("说了", "Said"), "good"],
  rehearsed: [t("演习", "Dry run"), "sea"],
  held: [t("忍住了", "Held back"), ""],
  dropped: [t("没发", "Dropped"), ""],
};

function occasionView({ kind, enabled, muted, at, impossible }) {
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
      at && h("time.note", clock(at)),
    ),
    muted && tag(t("你让她别提了", "You asked her not to"), "warn"),
    impossible && tag(t(`赶不上：${impossible.zh}`, `Cannot happen: ${impossible.en}`), "warn"),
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

function reactionView({ type, text, reason, at }) {
  if (type === "reset") return item(t("从头来过", "Started afresh"), moment(at));
  return item(
    text && `「${text}」`,
    moment(at),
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
  const sent = ({ sentence, text, channel, at, failed }) =>
    item(
      text ? h("blockquote", text) : sentence,
      dotted(text && sentence, !sentence.includes(channel) && channel, moment(at)),
      failed && tag(t("没成功", "Failed"), "bad"),
    );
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
    care.stopped &&
      h(
        "p.callout",
        t("你说过别再主动找你，她照办了。", "You asked her to stop speaking first, and she has."),
      ),
    facts(
      [t("你要的说法", "Your style"), listed(care.styles)],
      [
        t("还在观察", "Unsure until"),
        care.pendingUntil && t(`到${moment(care.pendingUntil)}`, moment(care.pendingUntil)),
      ],
    ),
    await log(
      ["reaction", "deepRead", "reset"],
      reactionView,
      t("你回她的关心时，她会留意你的语气。", "When you answer her care, she minds your tone."),
    ),
  ];
  return Promise.all([
    show($("#occasions"), async () => h("ul.items", (await state).occasions.map(occasionView))),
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
      reasonWords(heard.reading) ?? t("普通的一句话", "An ordinary remark"),
    ],
    [t("你的状态", "You seem"), heard.feeling && feelingName(heard.feeling)],
    [t("学到作息", "Routine learned"), listed(heard.learned.map((event) => eventName(event)))],
    [t("不再提", "No more of"), listed(heard.muted.map((kind) => occasionName(kind)))],
    [t("说话方式", "Style"), listed(heard.styles)],
    [t("知道你忙到", "Busy until"), heard.busyUntil && moment(heard.busyUntil)],
    [t("安静到", "Quiet until"), heard.quietUntil && moment(heard.quietUntil)],
    [t("回话时", "In her reply"), heard.hint ?? reasonWords(heard.whyNoHint)],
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
      "次数和间隔回到设置里的值，你在聊天里关掉的关心也会重新打开。",
      "The allowance and the gap go back to their settings, and occasions that you muted in chat come back.",
    ),
    t("重置", "Reset"),
    () => post("/care/reset"),
  ),
);
refresh();
