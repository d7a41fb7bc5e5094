// Trying model settings before they are saved.

import { post } from "../lib/api.js";
import { reasonWords, t } from "../lib/language.js";
import { item, items, light } from "../lib/views.js";

const FIELD_AT_FAULT = {
  no_key: "llm.apiKey",
  bad_key: "llm.apiKey",
  no_model: "llm.model",
  not_api: "llm.baseUrl",
  down: "llm.baseUrl",
};

/**
 * Resolves to `words` of success and a list of what she `lacks` with this model, if anything.
 * Fails like a refused save, naming the field at fault and the `models` that there are.
 */
export async function testModel(llm) {
  const verdict = await post("/console/test-model", { llm });
  const { cause, model, milliseconds, lacks, models } = verdict;
  if (cause) {
    const error = new Error(t(verdict.zh, verdict.en));
    throw Object.assign(error, { field: FIELD_AT_FAULT[cause], models });
  }
  const seconds = (milliseconds / 1000).toFixed(1);
  const lackView = (lack) => item(light(reasonWords(lack), "warn"), t(lack.fixZh, lack.fixEn));
  return {
    words: t(`通了：${model} 用 ${seconds} 秒回了话`, `It works: ${model} answered in ${seconds} s`),
    lacks: lacks.length > 0 && items(lacks.map(lackView)),
  };
}
