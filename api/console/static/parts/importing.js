// Moving in: choose a file, read the preview, import it. A reload picks up where it was.

import { button, fileButton, pause } from "../lib/actions.js";
import { address, get, post, remove } from "../lib/api.js";
import { $, h } from "../lib/dom.js";
import { dotted, listed, number, percent, reasonWords, t } from "../lib/language.js";
import { facts, folded, item, items, light, meter, note, show, table } from "../lib/views.js";
import { restoreFile } from "./data.js";
import { placeName } from "./scopes.js";

const LARGEST_MB = 200;
const pathOf = (job) => `/imports/${encodeURIComponent(job.id)}`;
let following = null;

async function upload(file) {
  if (file.size > LARGEST_MB * 2 ** 20 && !/\.(zip|db)$/i.test(file.name))
    throw new Error(
      t(
        `文件太大了，最多 ${LARGEST_MB} MB。`,
        `The file is over the limit of ${LARGEST_MB} MB.`,
      ),
    );
  const job = await post(address("/imports", { name: file.name }), file);
  if (job.error?.code !== "backup") return follow(job);
  await remove(pathOf(job));
  await restoreFile(file);
}

const chooser = (label) => h("div", fileButton(label, null, upload));

const startView = () => [
  chooser(t("选一个文件", "Choose a file")),
  note(
    t(
      "文件夹（比如 AstrBot 的 data）请先压成 zip，或者直接运行 ",
      "Zip a folder first, such as AstrBot's data, or run ",
    ),
    h("code", "fatfish import ~/.dsh"),
    t("。先给你看预览，确认了才写入。", ". You see a preview before anything is written."),
  ),
];

function cancel(job, label) {
  return button(label, async () => {
    following = null;
    await remove(pathOf(job));
    await show($("#import"), async () => startView());
  });
}

function problemsView({ problems, problemCount }) {
  const place = ({ file, line }) => dotted(file, line && t(`第 ${line} 行`, `line ${line}`));
  const rows = problems.map((problem) =>
    item(dotted(reasonWords(problem), t(problem.detailZh, "") || problem.detail), place(problem)),
  );
  const rest =
    problemCount > problems.length &&
    note(t(`只列出前 ${problems.length} 处。`, `The first ${problems.length} are listed.`));
  return (
    problemCount > 0 &&
    folded(
      t(
        `有 ${number(problemCount)} 处读不懂，会跳过`,
        `${number(problemCount)} not understood, and left out`,
      ),
      items(rows),
      rest,
    )
  );
}

const countsView = ({ counts }, added) =>
  table(
    ["", t("找到", "Found"), added],
    counts.map((count) => [reasonWords(count), number(count.found), number(count.new)]),
  );

const hasNews = (job) => job.counts.some((count) => count.new > 0);

/** Neither an offer nor a success: nothing in the file is new, or nothing in it can be used. */
function nothingView(job) {
  const problems = problemsView(job);
  if (problems) problems.open = true;
  return [
    job.counts.length
      ? light(t(`${job.name} 里没有新东西可以导入`, `${job.name} holds nothing new`), "warn")
      : light(t(`${job.name} 里没有能导入的内容`, `Nothing in ${job.name} can be imported`), "bad"),
    job.counts.length > 0 && countsView(job, t("会新增", "New")),
    unansweredView(job),
    problems,
    chooser(t("换一个文件", "Choose another file")),
  ];
}

function doneView(job) {
  const left = number(job.problemCount);
  return [
    job.problemCount
      ? light(
          t(
            `${job.name} 导入好了，但跳过了 ${left} 处`,
            `${job.name} is imported, less ${left} left out`,
          ),
          "warn",
        )
      : light(t(`${job.name} 导入好了`, `${job.name} is imported`), "good"),
    countsView(job, t("新增", "Added")),
    unansweredView(job),
    problemsView(job),
    chooser(t("再导入一个", "Import another")),
  ];
}

/** Nothing becomes the owner's unless he picks that. */
function questionView(job, question, answers) {
  const { source, otherwise, found, samples } = question;
  const scopes = new Set(["person:owner", ...job.scopes].filter((one) => one !== otherwise));
  const choice = h(
    "select",
    h("option", { value: "" }, otherwise ? placeName(otherwise) : t("不导入", "Leave it out")),
    [...scopes].map((scope) => h("option", { value: scope }, placeName(scope))),
  );
  choice.addEventListener("change", () =>
    choice.value ? answers.set(source, choice.value) : answers.delete(source),
  );
  return [
    h("label.field", t(`${source} 是谁的？`, `Whose is ${source}?`), choice),
    folded(
      dotted(reasonWords(question), t(`${number(found)} 条`, `${number(found)} found`)),
      items(samples.map((text) => item(text))),
    ),
  ];
}

function unansweredView({ questions }) {
  const left = questions.filter((one) => !one.answer && !one.otherwise).map((one) => one.source);
  return (
    left.length > 0 &&
    note(t(`没说是谁的，所以没导入：${listed(left)}`, `Left out as nobody's: ${listed(left)}`))
  );
}

function previewView(job) {
  const answers = new Map();
  const withSettings = h("input", { type: "checkbox", role: "switch", checked: true });
  const kindOf = (sample) => reasonWords(job.counts.find((count) => count.code === sample.code));
  const isGuess = job.formats.some((format) => !format.verified);
  const samples =
    job.samples.length > 0 &&
    folded(
      t("看几条样例", "Samples"),
      items(job.samples.map((sample) => item(sample.text, kindOf(sample)))),
    );
  if (samples) samples.open = isGuess;
  const alone = job.problems.find((problem) => problem.code === "database_alone");
  return [
    facts(
      [t("文件", "File"), job.name],
      [t("格式", "Format"), listed(job.formats.map(reasonWords))],
      [t("导入到", "Into"), listed(job.scopes.map(placeName))],
    ),
    isGuess &&
      h(
        "p.callout",
        t(
          "这种格式只凭字段名推断，没有用真实数据验证过，请先看看样例。",
          "This format is known only by its field names. Check the samples first.",
        ),
      ),
    alone && h("p.callout", reasonWords(alone)),
    countsView(job, t("会新增", "New")),
    samples,
    job.questions.map((question) => questionView(job, question, answers)),
    problemsView(job),
    job.settings.length > 0 && [
      h("label.field.switch", t("设置也一起导入", "Import the settings too"), withSettings),
      folded(
        t("会改哪些设置", "Which settings"),
        items(job.settings.map(({ key, value }) => item(h("code", key), value))),
      ),
    ],
    h(
      "div.row",
      button(
        t("开始导入", "Import"),
        async () => {
          const chosen = { settings: withSettings.checked, answers: Object.fromEntries(answers) };
          await follow(await post(`${pathOf(job)}/run`, chosen));
        },
        "primary",
      ),
      cancel(job, t("不导了", "Cancel")),
    ),
  ];
}

function progressView(job, doing) {
  return [
    h("p.working", `${doing} ${job.name} · ${percent(job.progress)}`),
    meter(job.progress, 1, doing),
    h("div", cancel(job, t("停下", "Stop"))),
  ];
}

const VIEWS = {
  reading: (job) => progressView(job, t("正在读", "Reading")),
  ready: (job) => (hasNews(job) || job.questions.length ? previewView(job) : nothingView(job)),
  running: (job) => progressView(job, t("正在导入", "Importing")),
  done: (job) => (hasNews(job) ? doneView(job) : nothingView(job)),
  failed: (job) => [
    h("p.problem", dotted(job.name, reasonWords(job.error))),
    problemsView(job),
    chooser(t("换一个文件", "Choose another file")),
  ],
};

async function follow(job) {
  following = job;
  await show($("#import"), async () => VIEWS[job.state](job));
  if (!["reading", "running"].includes(job.state)) return;
  pause(0.6).then(async () => {
    const next = following === job && (await get(pathOf(job)).catch(() => ({ ...job })));
    if (following === job) follow(next);
  });
}

export const showImport = () =>
  show($("#import"), async () => {
    const [latest] = (await get("/imports", { limit: 1 })).items;
    return latest ? follow(latest) : startView();
  });
