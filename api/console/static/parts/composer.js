// Writing to her: the text, its images, and a draft that outlives a reload.

import { busy, fileButton, iconButton, onSubmit, toast } from "../lib/actions.js";
import { post } from "../lib/api.js";
import { $, fill, h, icon } from "../lib/dom.js";
import { draft } from "../lib/drafts.js";
import { shrunk } from "../lib/images.js";
import { t } from "../lib/language.js";

const hasKeyboard = matchMedia("(pointer: fine)").matches;
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function startComposer(onSent) {
  const form = $("#composer");
  const kept = draft("chat");
  // One wording has one key, so that sending again after a lost answer adds nothing.
  let message = kept.read() ?? { text: "", images: [] };

  function change(changes) {
    kept.write((message = { ...message, ...changes, key: newKey() }));
    if (changes.images) showImages();
  }

  function showImages() {
    const without = (id) => change({ images: message.images.filter((other) => other !== id) });
    const thumbnail = (id) =>
      h(
        "li",
        h("img", { src: `/media/${encodeURIComponent(id)}`, alt: "" }),
        iconButton("close", t("去掉这张图", "Remove this image"), () => without(id)),
      );
    fill($("#attached"), message.images.map(thumbnail));
  }

  const uploads = new Set();

  function attach(file) {
    const upload = shrunk(file)
      .then((small) => post("/media", small))
      .then(({ id }) => change({ images: [...message.images, id] }))
      .finally(() => uploads.delete(upload));
    uploads.add(upload);
    return upload;
  }

  const [picker, input] = fileButton(icon("image"), "image/*", attach, "quiet round");
  picker.ariaLabel = t("发图片", "Attach an image");
  fill($("#attach"), picker, input);

  function attachFrom(event) {
    const images = [...(event.clipboardData ?? event.dataTransfer).files].filter((file) =>
      file.type.startsWith("image/"),
    );
    if (!images.length) return;
    event.preventDefault();
    const all = Promise.all(images.map(attach)); // also while an earlier one is on its way
    all.catch((error) => toast(error.message, "bad"));
    busy(picker, () => all);
  }

  form.addEventListener("paste", attachFrom);
  addEventListener("drop", attachFrom);
  addEventListener("dragover", (event) => event.preventDefault());
  form.text.addEventListener("input", () => change({ text: form.text.value }));
  form.text.addEventListener("keydown", (event) => {
    const isChoosingCharacters = event.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || isChoosingCharacters || !hasKeyboard) return;
    event.preventDefault();
    form.requestSubmit();
  });

  onSubmit(form, async () => {
    await Promise.all(uploads); // if one fails, the words wait here for the person to decide
    const sending = message;
    if (!sending.text.trim() && !sending.images.length) return;
    const line = await post("/chat", sending);
    // Whatever was typed while that was on its way stays.
    form.text.value = form.text.value.replace(sending.text, "");
    change({
      text: form.text.value,
      images: message.images.filter((id) => !sending.images.includes(id)),
    });
    onSent(line);
  });

  if (form.text.value)
    change({ text: form.text.value }); // typed before this module came
  else form.text.value = message.text;
  showImages();
  if (hasKeyboard) form.text.focus();
}
