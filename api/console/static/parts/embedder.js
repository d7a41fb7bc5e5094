// The index behind search by meaning.

import { button, pause, toast } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { number, t, wording } from "../lib/language.js";
import { facts, light, meter, note, show } from "../lib/views.js";

const STATES = {
  off: [t("没在用，只按字词找", "Off: words serve alone"), ""],
  ready: [t("都准备好了", "Up to date"), "good"],
  syncing: [t("正在建索引", "Indexing"), "warn"],
  failing: [t("向量服务用不了，暂时只按字词找", "The embedder is away: words serve alone"), "warn"],
};
const causeWords = wording({
  unreachable: t(
    "连不上向量服务。核对服务地址；不需要的话，可以在设置里关掉。",
    "The embedding service cannot be reached. Check its address, or switch it off in Settings.",
  ),
  slow: t("向量服务回得太慢。", "The embedding service is too slow."),
  key: t("向量服务不认这个密钥。", "The embedding service refuses this key."),
  model: t(
    "找不到这个向量模型。用 Ollama 的话，要先 ollama pull。",
    "No such embedding model. With Ollama, pull it first.",
  ),
  busy: t("向量服务正忙。", "The embedding service is busy."),
  refused: t(
    "请求被拒绝了，看看填的是不是向量模型。",
    "The request was refused. Is this an embedding model?",
  ),
  malformed: t(
    "回来的不是向量，请核对向量服务和地址。",
    "What came back is not a vector. Check the provider and the address.",
  ),
  "not-installed": t(
    "要先装上依赖：uv sync --extra local",
    "Install the extra first: uv sync --extra local",
  ),
});

export const embedderLight = (status) => light(...STATES[status.state]);

/**
 * Returns a way to refresh it. `beforeTrying` lets the settings page save first: these tests use
 * the saved settings.
 */
export function showEmbedder(box, beforeTrying = async () => {}) {
  let watching = false;

  const trial = (label, path, words) =>
    button(label, async () => {
      await beforeTrying();
      const result = await post(path);
      toast(result.ok ? words(result) : causeWords(result.cause), result.ok ? "" : "bad");
      await refresh();
    });

  const actions = h(
    "div.row",
    trial(t("测试", "Test"), "/embeddings/test", (result) =>
      t(`能用，${result.milliseconds} 毫秒`, `It works: ${result.milliseconds} ms`),
    ),
    trial(t("校准", "Calibrate"), "/embeddings/calibrate", (result) =>
      t(`相似度下限定为 ${result.minScore}`, `The floor is now ${result.minScore}`),
    ),
    // A test that passes also starts a sync, and clears a fault that has ended.
    trial(t("现在同步", "Sync now"), "/embeddings/test", () => t("开始同步了", "Syncing")),
  );
  const report = h("div.stack");

  const refresh = () =>
    show(report, async () => {
      const status = await get("/embeddings");
      actions.hidden = status.state === "off";
      if (status.state === "syncing" && !watching) {
        watching = true;
        pause(2).then(() => ((watching = false), refresh()));
      }
      return [
        embedderLight(status),
        note(causeWords(status.cause)),
        status.state === "syncing" &&
          meter(status.embedded, status.embedded + status.pending, t("进度", "Progress")),
        status.state !== "off" &&
          facts(
            [t("模型", "Model"), status.model],
            [t("已建索引", "Indexed"), number(status.embedded)],
            [t("还在排队", "Pending"), number(status.pending)],
          ),
      ];
    });

  fill(box, report, actions);
  refresh();
  return refresh;
}
