// Trying model settings before they are saved.

import { post } from "../lib/api.js";
import { t } from "../lib/language.js";
import { modelTrouble } from "./troubles.js";

/** Resolves to words of success, or fails like a refused save, naming the field at fault. */
export async function testModel(llm) {
  const { cause, model, milliseconds } = await post("/console/test-model", { llm });
  const field = {
    no_key: "llm.apiKey",
    bad_key: "llm.apiKey",
    no_model: "llm.model",
    down: "llm.baseUrl",
  }[cause];
  if (cause) throw Object.assign(new Error(modelTrouble(cause)), { field });
  const seconds = (milliseconds / 1000).toFixed(1);
  return t(`通了：${model} 用 ${seconds} 秒回了话`, `It works: ${model} answered in ${seconds} s`);
}
