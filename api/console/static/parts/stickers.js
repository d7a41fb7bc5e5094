// Her stickers.

import { button, fileButton, toast } from "../lib/actions.js";
import { get, put, remove } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { shrunk } from "../lib/images.js";
import { t } from "../lib/language.js";
import { show } from "../lib/views.js";

export function showStickers(box) {
  const path = (name) => `/stickers/${encodeURIComponent(name)}`;
  const all = async () => (await get("/stickers", { limit: 1000 })).items;
  const save = async (name, file) =>
    put(path(name), await shrunk(file)).then(() => showStickers(box));

  function stickerView({ name, url, builtIn, custom }) {
    const drop = () =>
      ask({
        title: t(`删掉你上传的「${name}」？`, `Delete your “${name}”?`),
        content: h(
          "p",
          builtIn
            ? t("会换回自带的那张。", "The built-in one comes back.")
            : t("她以后就发不了这个表情了。", "She will no longer send it."),
        ),
        verb: t("删除", "Delete"),
        danger: true,
        work: () => remove(path(name)).then(() => showStickers(box)),
      });
    const picture = h("img", {
      src: custom ? `${url}?${Date.now()}` : url,
      alt: "",
      loading: "lazy",
    });
    const replace = fileButton([picture, name], "image/*", (file) => save(name, file), "sticker");
    return h(
      "li",
      { title: t("点一下换图", "Click to replace") },
      replace,
      custom && button(t("删除", "Delete"), drop, "quiet danger"),
    );
  }

  const name = h("input.grow", {
    placeholder: t("新表情的名字，比如：震惊", "A name for a new one"),
    "aria-label": t("表情的名字", "Sticker's name"),
  });
  async function add(file) {
    const wanted = name.value.normalize("NFKC").trim().toLowerCase();
    if (!wanted) return toast(t("先给它起个名字", "Name it first"), "bad");
    const used = (await all()).find((sticker) => sticker.name === wanted);
    if (!used) return save(wanted, file);
    return ask({
      title: t(`已经有「${wanted}」了，换掉它？`, `There is a “${wanted}” already. Replace it?`),
      content: h("img", { src: `${used.url}?${Date.now()}`, alt: wanted, width: 120 }),
      verb: t("换掉", "Replace"),
      danger: true,
      work: () => save(wanted, file),
    });
  }
  return show(box, async () => [
    h("ul.stickers", (await all()).map(stickerView)),
    h("div.row", name, fileButton(t("选图片", "Choose an image"), "image/*", add)),
  ]);
}
