// Looking after her memory: the health report, half-lives, sources and consolidation.

import { button, onClick, pause, toast } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { $, h } from "../lib/dom.js";
import { dotted, number, t, wording } from "../lib/language.js";
import { dayName, moment, relative } from "../lib/time.js";
import { figures, folded, item, items, meter, note, select, show, tag } from "../lib/views.js";
import { showEmbedder } from "./embedder.js";
import { KINDS } from "./fading.js";
import { flatten, valueAt } from "./form.js";
import { placeName, scope } from "./scopes.js";

const TRUST = {
  human: t("是我本人", "Me"),
  plugin: t("是插件", "A plugin"),
  unknown: t("还不确定", "Not sure"),
};
const outcomeName = wording({
  done: t("合并好了", "Done"),
  nothing: t("没有要合并的", "Nothing to merge"),
  refused: t("会丢掉太多，没有采用", "Refused: too much would be lost"),
  failed: t("模型没给出能用的结果", "The model gave no usable answer"),
});

const causeInEnglish = wording({
  revived: "Many that faded were needed again.",
  unused: "None that faded was asked about again.",
  corrected: "She was often corrected when she sounded sure.",
});

const kindBars = (values, words) => {
  const most = Math.max(...Object.values(values), 1);
  const bar = ([kind, name]) =>
    h(
      "li",
      { "data-kind": kind },
      h("span", name),
      meter(values[kind] ?? 0, most, name),
      h("span.note", words(values[kind] ?? 0)),
    );
  return h("ul.bars", Object.entries(KINDS).map(bar));
};

async function health() {
  const [
    {
      items: [report],
    },
    diary,
  ] = await Promise.all([get("/memories/health", { limit: 1 }), get("/diary/health")]);
  const failures = [
    ...(report?.failures ?? []).map((failure) =>
      item(failure.what, dotted(placeName(failure.scope), moment(failure.at))),
    ),
    ...diary.items.map((page) =>
      item(
        t("这天的日记还缺心情和关键词，会再试", "This diary page still lacks its notes"),
        dotted(placeName(page.scope), dayName(page.date)),
      ),
    ),
  ];
  if (!report)
    return [
      note(t("还没有整理过。第一份报告今晚就有。", "The first report comes tonight.")),
      items(failures),
    ];
  return [
    figures(
      [t("记得", "Active"), number(report.active)],
      [t("归档", "Archived"), number(report.archived)],
      [t("新淡忘", "Faded"), report.faded],
      [t("合并", "Merged"), report.merged],
    ),
    kindBars(report.byKind, number),
    items(failures),
    note(
      dotted(
        moment(report.at),
        report.indexPending
          ? t(`${report.indexPending} 条还没建索引`, `${report.indexPending} not yet indexed`)
          : "",
        !failures.length && t("没有出错", "No failures"),
      ),
    ),
  ];
}

async function halfLives() {
  const [settings, tuning, form] = await Promise.all([
    get("/config"),
    get("/memories/tuning"),
    get("/console/forms/settings"),
  ]);
  function labelOf(setting) {
    const kind = KINDS[setting.replace("halfLifeDays.", "")];
    return kind
      ? t(`「${kind}」的半衰期`, `Half-life of “${kind}”`)
      : flatten(form.items).find((field) => field.name === `memory.${setting}`).label;
  }
  const change = (path, body) => async () => {
    await post(`/memories/tuning/${path}`, body);
    toast(t("调好了", "Adjusted"));
    await showUpkeep();
  };
  const proposal = (one) =>
    item(
      labelOf(one.setting),
      t(one.reason, causeInEnglish(one.cause)),
      tag(`${one.current} → ${one.proposed}`, "sea"),
    );
  function version(one) {
    const differences = Object.entries(one.values)
      .filter(([setting, value]) => value !== valueAt(settings.memory, setting))
      .map(([setting, value]) => `${labelOf(setting)} ${value}`);
    return item(
      t(`第 ${one.version} 版`, `Version ${one.version}`),
      dotted(moment(one.at), ...differences),
      differences.length
        ? button(
            t("换回这版", "Go back to this"),
            change("revert", { version: one.version }),
            "quiet",
          )
        : tag(t("和现在一样", "As it is now")),
    );
  }
  return [
    kindBars(settings.memory.halfLifeDays, (days) => t(`${number(days)} 天`, `${number(days)} d`)),
    tuning.proposals.length > 0 && [
      h("h3", t("她的建议", "She suggests")),
      items(tuning.proposals.map(proposal)),
      h("div", button(t("就这么调", "Accept"), change("accept"), "primary")),
    ],
    tuning.versions.length > 0 &&
      folded(t("以前的参数", "Earlier versions"), items(tuning.versions.map(version))),
  ];
}

function sourceView({ name, trust, lines, lastSeen, unverified }) {
  const choice = select(Object.entries(TRUST), trust, { "aria-label": name });
  choice.addEventListener("change", () =>
    post("/sources", { name, trust: choice.value })
      .then(
        () => toast(t("改好了", "Changed")),
        (error) => toast(error.message, "bad"),
      )
      .then(() => show($("#sources"), sources)),
  );
  const retract = () =>
    ask({
      title: t("撤回这个来源的记忆？", "Retract this source's memories?"),
      content: h(
        "p",
        t(
          `来自 ${name} 的 ${unverified} 条未经证实的记忆会进归档，她不会再提起。`,
          `${unverified} unverified memories from ${name} go to the archive, and are never recalled.`,
        ),
      ),
      verb: t("撤回", "Retract"),
      danger: true,
      work: () => post("/sources/retract", { name }).then(showUpkeep),
    });
  const heard = dotted(
    t(`${number(lines)} 条消息`, `${number(lines)} lines`),
    lastSeen && relative(lastSeen),
  );
  return item(
    name,
    heard,
    unverified > 0 &&
      button(t(`撤回 ${unverified} 条`, `Retract ${unverified}`), retract, "quiet danger"),
    choice,
  );
}

async function sources() {
  const found = (await get("/sources")).items;
  const unheard = found.filter((source) => !source.lines);
  return [
    items(
      found.filter((source) => source.lines).map(sourceView),
      note(t("还没有从 DSH 收到过消息。", "Nothing has come from DSH yet.")),
    ),
    unheard.length > 0 &&
      folded(t("其他已知来源", "Other known sources"), items(unheard.map(sourceView))),
  ];
}

async function merges() {
  const runs = (await get("/memories/consolidations", { scope, limit: 5 })).items;
  const counts = (run) =>
    t(
      `看了 ${run.shown} 条，并掉 ${run.merged + run.superseded + run.folded} 条`,
      `${run.shown} read, ${run.merged + run.superseded + run.folded} merged`,
    );
  return items(
    runs.map((run) => item(outcomeName(run.outcome), dotted(moment(run.at), counts(run)))),
    note(
      t("记忆多起来之后，她会把重复的并在一起。", "As memories gather, she merges the repeats."),
    ),
  );
}

export function showUpkeep() {
  return Promise.all([
    show($("#health"), health),
    show($("#half-lives"), halfLives),
    show($("#sources"), sources),
    show($("#merges"), merges),
    showEmbedder($("#index")),
  ]);
}

for (const control of document.querySelectorAll("[data-job]")) {
  onClick(control, async () => {
    await post(`/jobs/${control.dataset.job}`);
    toast(t("开始了，她在后台做", "Started in the background"));
    await pause(3);
    await showUpkeep();
  });
}
