// Doing things: a button is busy while it works, and no failure goes unsaid.

import { $, fill, h, icon } from "./dom.js";
import { t } from "./language.js";

let toastTimer;

export function toast(text, tone = "") {
  const box = fill($("#toast"), text);
  box.className = tone;
  box.togglePopover(false); // showing it anew puts it above an open dialog
  box.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.togglePopover(false), tone ? 7000 : 2800);
}

/** Run `work` once at a time for `control`. A failure goes into `problem`, or else a toast. */
export async function busy(control, work, problem) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  if (problem) fill(problem);
  try {
    await work();
  } catch (error) {
    if (problem) fill(problem, error.message);
    else toast(error.message, "bad");
  } finally {
    control.ariaBusy = null;
  }
}

export function onClick(control, work) {
  control.addEventListener("click", () => busy(control, work));
  return control;
}

export const button = (label, work, look = "") =>
  onClick(h("button", { type: "button", class: look }, label), work);

export function iconButton(name, title, work) {
  return Object.assign(button(icon(name), work, "quiet round"), { title, ariaLabel: title });
}

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    busy($("button:not([type=button])", form), work, $("[role=alert]", form));
  });
  return form;
}

/** A button that asks for a file. */
export function fileButton(label, accept, work, look = "") {
  const input = h("input", { type: "file", accept, hidden: true });
  const control = h("button", { type: "button", class: look, onclick: () => input.click() }, label);
  input.addEventListener("change", async () => {
    if (input.files.length) await busy(control, () => work(input.files[0]));
    input.value = "";
  });
  return [control, input];
}

/** Call `work` once typing pauses. It can ask `isStale()` after each wait. */
export function whileTyping(input, work) {
  let timer;
  let latest = 0;
  input.addEventListener("input", () => {
    const mine = ++latest;
    clearTimeout(timer);
    timer = setTimeout(() => work(() => mine !== latest), 220);
  });
}

export const pause = (seconds) => new Promise((resume) => setTimeout(resume, seconds * 1000));

/** A burst of calls runs `work` once. */
export function gathered(work) {
  let timer;
  return () => (timer ??= setTimeout(() => ((timer = null), work()), 400));
}

/** Run `work` now and then again, while the tab is in view. The banner tells of an outage. */
export async function poll(seconds, work) {
  for (;;) {
    if (document.hidden)
      await new Promise((resume) =>
        document.addEventListener("visibilitychange", resume, { once: true }),
      );
    await work().catch(console.warn);
    await pause(seconds);
  }
}

export async function copy(code) {
  getSelection().selectAllChildren(code);
  // The clipboard API is missing on plain HTTP, which is how a home server is often reached.
  if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent);
  else document.execCommand("copy");
  toast(t("复制好了", "Copied"));
}

/** Have the shell look again at how she is. */
export const announceChange = () => dispatchEvent(new Event("fish:state"));
