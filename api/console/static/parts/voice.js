// Hearing her voice before its settings are saved.

import { button } from "../lib/actions.js";
import { post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/language.js";

export function voiceSample(changes) {
  const player = h("div");
  async function hear() {
    fill(player);
    const { audio } = await post("/voice/sample", { voice: changes() });
    fill(player, h("audio", { src: audio, controls: true, autoplay: true }));
  }
  return h("div.stack", h("div", button(t("听听她的声音", "Hear a sample"), hear)), player);
}
