// Her data as a whole: backups, restoring one, exports, and clearing it.

import { announceChange, button, fileButton, pause, toast } from "../lib/actions.js";
import { address, get, post, remove } from "../lib/api.js";
import { ask, openDialog } from "../lib/dialogs.js";
import { $, fill, h } from "../lib/dom.js";
import { dotted, number, reasonWords, t, wording } from "../lib/language.js";
import { moment } from "../lib/time.js";
import { item, items, labelled, note, select, show, tag } from "../lib/views.js";
import { forget, gradually, itemView } from "./forgetting.js";
import { knownScopes } from "./scopes.js";

const kindName = wording({
  nightly: t("每晚自动", "Nightly"),
  manual: t("手动", "By hand"),
  "before-restore": t("恢复之前", "Before a restore"),
  "before-clear": t("清空之前", "Before clearing"),
  "before-upgrade": t("升级之前", "Before an upgrade"),
});

const size = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
const destroy = (title, content, verb, work) => ask({ title, content, verb, danger: true, work });

async function backUp(options) {
  await post("/backups", options);
  await showBackups();
}

/** Ask, then put the backup that `send` posts in the place of everything. */
async function restore(which, send) {
  const words = t(
    `所有人和群的聊天、记忆、日记、笔记、提醒，还有设置，都会换成「${which}」里的。现在的数据会先备份一份，已经填好的密钥不变。`,
    `Everyone's messages, memories, diaries, notes and reminders, and the settings, are replaced by those in “${which}”. What she has now is backed up first, and keys that are set stay.`,
  );
  let done;
  const work = async () => (done = await send({ force: true }));
  if (
    !(await destroy(
      t("恢复这份备份？", "Restore this backup?"),
      h("p", words),
      t("恢复", "Restore"),
      work,
    ))
  )
    return;
  announceChange();
  await showData();
  const { madeAt, missed } = done;
  fill(
    openDialog(t("恢复好了", "Restored")).body,
    h("p", t(`她回到了${moment(madeAt)} 的样子。`, `She is as she was at ${moment(madeAt)}.`)),
    missed.length > 0 && [
      note(
        t(
          "这些提醒在备份之后到了时间，可能已经发过，所以没有再发。可以在「约定」里重发：",
          "These reminders came due since, and may have been sent, so they were not sent now. Promises can send them again:",
        ),
      ),
      items(missed.map((text) => item(text))),
    ],
  );
}

export const restoreFile = (file) =>
  restore(file.name, (query) => post(address("/restore", query), file));

function backupView({ name, kind, at, bytes, mayHoldDeleted }) {
  const path = `/backups/${encodeURIComponent(name)}`;
  const drop = () =>
    destroy(t("删掉这份备份？", "Delete this backup?"), h("p", name), t("删除", "Delete"), () =>
      remove(path).then(showBackups),
    );
  return item(
    [moment(at), " ", mayHoldDeleted && tag(t("可能含已删内容", "May hold deleted text"), "warn")],
    dotted(kindName(kind), size(bytes)),
    h(
      "div",
      button(
        t("恢复", "Restore"),
        () => restore(moment(at), (query) => post(address(`${path}/restore`, query))),
        "quiet",
      ),
      h("a.button.quiet", { href: path }, t("下载", "Download")),
      button(t("删除", "Delete"), drop, "quiet danger"),
    ),
  );
}

const showBackups = () =>
  show($("#backups"), async () => {
    const { items: backups, running, error, folder } = await get("/backups");
    if (running) pause(1).then(showBackups);
    const replace = () =>
      destroy(
        t("用一份新备份替换全部旧备份？", "Replace every backup with a new one?"),
        h(
          "p",
          t(
            `先做一份新的，再删掉现有的 ${backups.length} 份。之后就回不到更早的样子了。`,
            `A new one is made, then the ${backups.length} there now are deleted. There is no going back past it.`,
          ),
        ),
        t("替换", "Replace"),
        () => backUp({ replace: true }),
      );
    return [
      running
        ? h("p.lamp.working", { role: "status" }, t("正在备份…", "Backing up…"))
        : h(
            "div.row",
            button(t("现在备份", "Back up now"), () => backUp({}), "primary"),
            fileButton(t("从文件恢复", "Restore from a file"), ".zip", restoreFile),
            backups.some((one) => one.mayHoldDeleted) &&
              button(t("替换旧备份", "Replace the old ones"), replace),
          ),
      h("p.problem", reasonWords(error)),
      items(backups.map(backupView)),
      note(t("存放在 ", "They are in "), h("code", folder)),
    ];
  });

function exportView(scopes) {
  const links = h("div.row");
  const whose = select(scopes, null, {
    "aria-label": t("导出谁的", "Whose"),
    hidden: scopes.length < 2,
    onchange: offer,
  });
  function offer() {
    const link = (path, label) =>
      h("a.button", { href: address(path, { scope: whose.value }) }, label);
    fill(
      links,
      link("/memories/export", t("记忆", "Memories")),
      link("/journal/export", t("聊天记录", "Journal")),
      link("/diary/export", t("日记", "Diary")),
    );
  }
  offer();
  return [
    h(
      "div",
      h("a.button.primary", { href: "/everything/export" }, t("导出全部", "Export everything")),
    ),
    note(
      t(
        "一个文件，装着所有人和群的聊天、记忆、日记、笔记、提醒、图片和设置，不含密钥。在新装的大肥鱼里导入它，就全都回来了。",
        "One file with everyone's messages, memories, diaries, notes, reminders, pictures and the settings, but no keys. Import it into a new Fat Fish and all of it is back.",
      ),
    ),
    h("h3", t("只导出一部分，拿去读", "One part only, to read")),
    h("div.row", whose, links),
  ];
}

function cleared() {
  toast(t("清空了", "Cleared"));
  announceChange();
  return showData();
}

async function clearAll() {
  const { scopes, messages, memories, diaryDays, openTasks, alsoGoes } = await get("/clear");
  const backup = h("input", { type: "checkbox", role: "switch", checked: true });
  const word = t("清空", "clear");
  const content = [
    h(
      "p",
      t(
        `${number(scopes)} 个人和群的 ${number(messages)} 条消息、${number(memories)} 段记忆、${number(diaryDays)} 天日记和 ${number(openTasks)} 个没到期的约定都会删掉。设置、性格和表情包保留。`,
        `This deletes ${number(messages)} messages, ${number(memories)} memories, ${number(diaryDays)} diary days and ${number(openTasks)} open promises, of ${number(scopes)} people and groups. Settings, presets and stickers stay.`,
      ),
    ),
    alsoGoes.length > 0 &&
      h(
        "div.plan",
        { tabindex: 0 },
        h(
          "section.taken",
          h("h3", t("这些提醒、笔记和要求也会删掉", "These reminders, notes and requests go too")),
          gradually(alsoGoes, itemView),
        ),
      ),
    labelled(
      t(`输入「${word}」确认`, `Type “${word}” to confirm`),
      h("input", { required: true, pattern: `\\s*${word}\\s*`, autocomplete: "off" }),
    ),
    h("label.field.switch", t("先做一份备份", "Back up first"), backup),
  ];
  return destroy(
    t("让她忘掉一切？", "Make her forget everything?"),
    content,
    t("全部清空", "Clear everything"),
    () => post("/clear", { confirm: "clear", backup: backup.checked }).then(cleared),
  );
}

async function clearOne(scopes) {
  const whose = select([["", t("选一个…", "Choose…")], ...scopes], "", { required: true });
  const title = t("忘掉一个人或一个群？", "Forget one person or group?");
  const isChosen = await ask({
    title,
    content: labelled(t("清空哪一个", "Which"), whose),
    verb: t("看看会删什么", "See what would go"),
    work: () => {},
  });
  if (isChosen && (await forget(title, { scope: whose.value, everything: true }))) await cleared();
}

export function showData() {
  const scopes = knownScopes();
  const clearing = (known) =>
    h(
      "div.row",
      button(t("清空一个人或群", "Clear one person or group"), () => clearOne(known), "danger"),
      button(t("全部清空", "Clear everything"), clearAll, "danger"),
    );
  return Promise.all([
    showBackups(),
    show($("#export"), () => scopes.then(exportView)),
    show($("#clear"), () => scopes.then(clearing)),
  ]);
}
