// Dialogs and drawers.

import { button, iconButton, onSubmit, toast } from "./actions.js";
import { h } from "./dom.js";
import { t } from "./language.js";

/** Returns the open dialog; its `body` is to be filled. */
export function openDialog(title, look = "") {
  const body = h("div.stack");
  const close = iconButton("close", t("关闭", "Close"), () => dialog.close());
  const dialog = h(
    "dialog",
    { class: look, "aria-label": title, closedby: look ? "any" : null },
    h("header", h("h2", title), close),
    body,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return Object.assign(dialog, { body });
}

/** Esc, which also dismisses an input method's candidates, must not take away what was written. */
function guard(dialog) {
  dialog.setAttribute("closedby", "none");
  dialog.addEventListener("cancel", (event) => event.preventDefault()); // where that is unknown
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing)
      toast(t("还没保存。不要了就点「先不了」", "Not saved yet. “Not now” throws it away"));
  });
}

/** Ask before `work`. The dialog stays, with the reason, if it fails. Resolves to whether it was done. */
export function ask({ title, content, verb = t("保存", "Save"), danger = false, work }) {
  const dialog = openDialog(title);
  const cancel = button(t("先不了", "Not now"), () => dialog.close());
  const form = h(
    "form.stack",
    content,
    h("p.problem", { role: "alert" }),
    h("footer.row", cancel, h("button.primary", { class: danger && "danger" }, verb)),
  );
  dialog.body.append(
    onSubmit(form, async () => {
      await work();
      dialog.close("done");
    }),
  );
  if (form.querySelector("textarea"))
    form.addEventListener("input", () => guard(dialog), { once: true });
  (form.querySelector("input, textarea") ?? cancel).focus();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "done")),
  );
}
