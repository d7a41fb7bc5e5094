// How she is running.

import { onClick, pause, poll } from "../lib/actions.js";
import { get } from "../lib/api.js";
import { $, fill, h } from "../lib/dom.js";
import { dotted, number, reasonWords, t, wording } from "../lib/language.js";
import { moment, relative } from "../lib/time.js";
import { figures, folded, followTabs, item, items, light, note, show } from "../lib/views.js";
import { biliLight } from "../parts/bili.js";
import { showData } from "../parts/data.js";
import { dshLight } from "../parts/dsh-setup.js";
import { embedderLight } from "../parts/embedder.js";
import { showImport } from "../parts/importing.js";
import { linkLight } from "../parts/links.js";
import { showOutbox } from "../parts/outbox.js";
import { qqLight } from "../parts/qq-setup.js";
import { spendView } from "../parts/spend.js";
import { troubleWords } from "../parts/troubles.js";

const LEVELS = { ok: "good", warn: "warn", fail: "bad" };
const queueName = wording({
  chat: t("聊天", "Chat"),
  delivery: t("发送", "Delivery"),
  background: t("后台", "Background"),
});

function qqActivity({ enabled, lastEvent, lastSend, lastFailure, ...status }) {
  return (
    enabled &&
    dotted(
      lastEvent && t(`收到：${relative(lastEvent)}`, `heard ${relative(lastEvent)}`),
      lastSend && t(`发出：${relative(lastSend)}`, `sent ${relative(lastSend)}`),
      lastFailure &&
        t(
          `上次失败：${relative(lastFailure)}（${status.lastFailureReasonZh}）`,
          `last failure ${relative(lastFailure)} (${status.lastFailureReason})`,
        ),
    )
  );
}

async function connections(state) {
  const [settings, qq, dsh, bili, embedder, links] = await Promise.all(
    ["/config", "/qq/status", "/dsh/status", "/bili/status", "/embeddings", "/links"].map((path) =>
      get(path),
    ),
  );
  const away = state.troubles.find((trouble) => trouble.service.startsWith("model"));
  const row = (name, tab, lamp, more) =>
    h(
      "li",
      tab ? h("a", { href: `/home/settings#${tab}` }, name) : h("span", name),
      h("div.grow", lamp, note(more)),
    );
  return h(
    "ul.items.connections",
    row(
      t("她自己", "Herself"),
      "",
      state.ready
        ? light(t("一切正常", "Running"), "good")
        : light(t("worker 或 beat 没有在运行", "Worker or beat is down"), "bad"),
      `Fat Fish ${state.version}`,
    ),
    row(
      t("模型", "Model"),
      "model",
      away ? light(troubleWords(away), "bad") : light(settings.llm.model, "good"),
    ),
    links.items.map((link) => row(t(...link.title), link.name, linkLight(link))),
    row("QQ", "qq", qqLight(qq), qqActivity(qq)),
    row("DSH", "dsh", dshLight(dsh)),
    row(t("B 站", "Bilibili"), "bili", biliLight(bili)),
    row(t("按意思找", "Embedder"), "memory", embedderLight(embedder)),
  );
}

async function queues(state) {
  const flower = await get("/flower");
  const stuck = state.unsent + state.setAside;
  return [
    figures(
      ...Object.entries(state.queues).map(([name, count]) => [queueName(name), number(count)]),
    ),
    stuck > 0 &&
      h("a.callout", { href: "#outbox" }, t(`有 ${stuck} 条需要你看一眼`, `${stuck} need a look`)),
    note(
      t("想看每个 worker 在做什么：运行 ", "To watch each worker, run "),
      h("code", flower.command),
      t("，再打开 ", " and open "),
      h("a", { href: flower.url, target: "_blank", rel: "noreferrer" }, "Flower"),
      t("（用户名 admin，密码是管理令牌）。", " (as admin, with the admin token)."),
    ),
  ];
}

function showOverview() {
  const state = get("/state");
  return Promise.all([
    show($("#connections"), () => state.then(connections)),
    show($("#queues"), () => state.then(queues)),
  ]);
}

async function checkUp() {
  const { items: findings } = await get("/doctor");
  const findingView = (finding) =>
    item(light(reasonWords(finding), LEVELS[finding.level]), t(finding.fixZh, finding.fixEn));
  const atLevel = (level) => findings.filter((one) => one.level === level).map(findingView);
  const [faults, fine] = [[...atLevel("fail"), ...atLevel("warn")], atLevel("ok")];
  const remarks = findings.filter((one) => !(one.level in LEVELS)).map(findingView);
  fill(
    $("#doctor"),
    faults.length
      ? h("p.callout", t(`有 ${faults.length} 项要处理`, `${faults.length} to see to`))
      : h("p.lamp", light(t("没有查出毛病", "Nothing is wrong"), "good")),
    items([...faults, ...remarks]),
    folded(t(`正常的 ${fine.length} 项`, `${fine.length} passed`), items(fine)),
  );
}

const showLog = () =>
  show($("#log"), async () => {
    const lines = (await get("/logs", { limit: 300 })).items;
    const lineView = ({ at, level, message }) =>
      h("li", { class: level.toLowerCase() }, h("time", moment(at)), h("span.written", message));
    return lines.length
      ? h("ol.log", lines.map(lineView))
      : note(t("什么事都没发生。", "Nothing has happened."));
  });

followTabs({
  overview: () => (showOverview(), show($("#spend"), spendView)),
  outbox: showOutbox,
  logs: showLog,
  data: () => (showData(), showImport()),
});
onClick($("#check"), checkUp);
onClick($("#reload-log"), showLog);
pause(10).then(() => poll(10, async () => $("[data-tab=overview]").hidden || showOverview()));
