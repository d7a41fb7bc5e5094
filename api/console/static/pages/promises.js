// Reminders and follow-ups.

import { button, onSubmit, poll, toast, whileTyping } from "../lib/actions.js";
import { get, patch, post, remove } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { $, fill, h } from "../lib/dom.js";
import { keepDraft } from "../lib/drafts.js";
import { dotted, t } from "../lib/language.js";
import { DAY_MS, clock, dayName, dayOf, moment, relative, weekday } from "../lib/time.js";
import { empty, labelled, note, paged, show, tag } from "../lib/views.js";
import { offerScopes, placeName, scope } from "../parts/scopes.js";
import { sendTrouble } from "../parts/troubles.js";

const STATES = {
  sending: [t("正在送去", "On its way"), "sea"],
  failed: [t("没送到", "Not delivered"), "bad"],
  sent: [t("提醒过了", "Reminded"), "good"],
  done: [t("完成了", "Done"), "good"],
  cancelled: [t("取消了", "Cancelled"), ""],
};
const form = $("#new");

/** Show in `output` how she reads the time, as it is typed. */
function readAloud(output, query, ...inputs) {
  async function read(isStale = () => false) {
    const asked = query();
    const understood = ({ at, repeat, repeatEn }) =>
      h(
        "span.fine",
        dotted(
          `${dayName(dayOf(at))} ${weekday(dayOf(at))} ${clock(at)}`,
          relative(at),
          t(repeat, repeatEn),
        ),
      );
    const answer =
      asked.text.trim() &&
      (await get("/when", asked).then(understood, (error) => h("span.note", error.message)));
    if (!isStale()) fill(output, answer);
  }
  for (const input of inputs) whileTyping(input, read);
  read();
}

function edit(task, path, isOver = false) {
  const text = h("input", { value: task.text, required: true });
  const keeps =
    task.dueAt && t(`不填就还是${moment(task.dueAt)}`, `Empty keeps ${moment(task.dueAt)}`);
  const when = h("input", {
    required: isOver,
    pattern: isOver && ".*\\S.*",
    placeholder: isOver ? form.when.placeholder : keeps,
  });
  const repeats =
    !isOver &&
    task.repeat &&
    note(
      t(
        `重复：${task.repeat}。只写几点，就改以后每一次；写上哪一天，就只挪下一次。`,
        `Repeats: ${task.repeatEn}. An hour alone changes every turn; with a day, only the next moves.`,
      ),
    );
  const output = h("output");
  readAloud(output, () => ({ text: when.value, task: task.id }), when);
  return ask({
    title: isOver ? t("再约一次", "Promise again") : t("改一改", "Edit"),
    content: [
      labelled(t("什么事", "What"), text),
      labelled(t("什么时候", "When"), when),
      repeats,
      output,
    ],
    work: () => patch(path, { text: text.value, when: when.value.trim() || null }),
  });
}

/** A repeat stays in the list, so say what became of it. */
function tellNext({ state, dueAt }, before) {
  if (state !== "pending") return toast(t("完成了", "Done"));
  const next = moment(dueAt);
  toast(
    dueAt === before.dueAt
      ? t(
          `下一次还是${next}。不想要这一次，就点「跳过下一次」`,
          `The next is still ${next}. To leave it out, press Skip next`,
        )
      : t(`这一次过了，下一次是${next}`, `That turn is over. The next is ${next}`),
  );
}

function drop(task, verb, consequence, work) {
  return ask({
    title: `${verb}${t("？", "?")}`,
    content: [h("blockquote.written", task.text), h("p", consequence)],
    verb,
    danger: true,
    work,
  });
}

function actions(task) {
  const path = `/tasks/${encodeURIComponent(task.id)}`;
  const action = (label, work, look = "") =>
    button(label, () => work().then(refresh), `quiet ${look}`);
  const cancelled = task.repeat
    ? t("以后每一次都不再提醒。", "None of its repeats will fire.")
    : t("她不会再提这件事。", "She will not bring it up.");
  const isNear = [task.firedAt, task.dueAt].some(
    (at) => Math.abs(Date.parse(at) - Date.now()) < DAY_MS / 2,
  );
  const snooze =
    task.kind === "reminder" &&
    isNear &&
    action(t("推迟 10 分钟", "Snooze 10 min"), () => post(`${path}/snooze`, { minutes: 10 }));
  if (["sent", "done", "cancelled"].includes(task.state)) {
    const erase = () =>
      drop(
        task,
        t("删掉这条记录", "Delete this"),
        t("删了就找不回来。", "This cannot be undone."),
        () => remove(path),
      );
    return [
      task.state === "sent" && snooze,
      action(t("再约", "Again"), () => edit(task, path, true)),
      action(t("删除", "Delete"), erase, "danger"),
    ];
  }
  const pass = (how) => () => post(`${path}/${how}`).then((after) => tellNext(after, task));
  return [
    (task.state === "failed" || task.error) &&
      action(t("重发", "Retry"), () => post(`${path}/retry`)),
    action(t("完成", "Done"), pass("done")),
    task.repeat && action(t("跳过下一次", "Skip next"), pass("skip")),
    snooze,
    action(t("修改", "Edit"), () => edit(task, path)),
    action(
      t("取消", "Cancel"),
      () => drop(task, t("取消约定", "Cancel it"), cancelled, () => post(`${path}/cancel`)),
      "danger",
    ),
  ];
}

function taskView(task) {
  const at = task.state === "sent" ? (task.firedAt ?? task.dueAt) : task.dueAt;
  const about = dotted(
    task.state === "pending" && at && relative(at),
    t(task.repeat, task.repeatEn),
    task.kind === "followup" && t("接着聊", "Follow-up"),
    task.chat.includes("group") && dotted(placeName(task.chat), task.askerName),
    task.targetName && t(`叫的是${task.targetName}`, `Calls ${task.targetName}`),
    task.state === "pending" &&
      task.yearWithoutCalendar &&
      t(
        `还没有 ${task.yearWithoutCalendar} 年的调休安排，公布后请升级`,
        `The make-up days of ${task.yearWithoutCalendar} are not known yet; upgrade once they are out`,
      ),
    sendTrouble(task),
  );
  return h(
    "li.task",
    { class: task.state },
    h(
      "time",
      at
        ? [h("small", dayName(dayOf(at))), h("b", clock(at))]
        : h("small", t("下次聊天", "Next chat")),
    ),
    h(
      "div.grow",
      h("p.written", task.text, " ", task.state in STATES && tag(...STATES[task.state])),
      note(about),
    ),
    h("div.row", actions(task)),
  );
}

function refresh() {
  const shelf = (name, limit, nothing) =>
    show($(`#${name}`), () => paged("/tasks", { scope, show: name, limit }, taskView, nothing));
  return Promise.all([
    shelf(
      "open",
      200,
      empty(
        t(
          "没有等着的事。聊天时说「半小时后提醒我关火」也行。",
          "Nothing is waiting. You can also just ask her in chat.",
        ),
      ),
    ),
    shelf("closed", 8, note(t("还没有。", "None yet."))),
  ]);
}

const clearDrafts = [keepDraft(form.text, "promise:text"), keepDraft(form.when, "promise:when")];
readAloud(
  $("output", form),
  () => ({
    text: form.when.value || (form.kind.value === "reminder" ? form.text.value : ""),
    deed: form.text.value,
  }),
  form.text,
  form.when,
  form.kind,
);
onSubmit(form, async () => {
  fill($("output", form));
  const task = await post("/tasks", {
    scope,
    kind: form.kind.value,
    text: form.text.value,
    when: form.when.value.trim() || null,
  });
  for (const clear of clearDrafts) clear();
  form.when.dispatchEvent(new Event("input"));
  toast(
    task.dueAt
      ? t(`说定了，${moment(task.dueAt)}`, `Promised for ${moment(task.dueAt)}`)
      : t("说定了", "Promised"),
  );
  await refresh();
});

offerScopes();
poll(20, async () => $("dialog, .items :focus") || refresh());
