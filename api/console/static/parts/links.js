// The channels that a scan links: a light, the code, and what became of it.

import { announceChange, button, pause, poll } from "../lib/actions.js";
import { get, post, remove } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { light, note, tag } from "../lib/views.js";

const ENDED = {
  expired: t("这个二维码过期了，换一个再扫。", "This code has expired. Get a new one."),
  refused: t("那边没有同意这次绑定，换一个再试。", "The platform refused the link. Get a new code."),
};

export const allLinks = async () => (await get("/links")).items;

export const experimental = (link) =>
  link.isExperimental && [" ", tag(t("实验性", "Experimental"))];
export const linkTitle = (link) => [t(...link.title), experimental(link)];

export function linkLight({ state, trouble }) {
  if (trouble) return light(t(...trouble), "bad");
  if (state === "on") return light(t("已绑定，去和她说句话吧", "Linked. Write to her there"), "good");
  return light(state === "off" ? t("没有开启", "Off") : t("还没有绑定", "Not linked"));
}

/** `onChange` is called once a scan or an unlinking has changed the settings. */
export function linkSetup(link, onChange = () => {}) {
  const path = `/links/${link.name}`;
  const [lamp, box, controls] = [h("p.lamp", { role: "status" }), h("div.stack"), h("div.row")];
  let shown;

  async function look() {
    const now = (await allLinks()).find(({ name }) => name === link.name);
    if (JSON.stringify(now) === shown) return;
    shown = JSON.stringify(now);
    const isNew = now.state === "unlinked";
    fill(lamp, linkLight(now));
    fill(
      controls,
      button(isNew ? t("扫码绑定", "Show the code") : t("重新扫码", "Scan again"), showCode),
      !isNew && button(t("解除绑定", "Unlink"), unlink, "quiet"),
    );
  }

  async function changed() {
    await look();
    announceChange();
    onChange();
  }

  const unlink = () =>
    ask({
      title: t("解除绑定？", "Unlink it?"),
      content: h("p", t("她不再在那边收发消息，聊过的都还在。", "She stops talking there. What was said stays.")),
      verb: t("解除绑定", "Unlink"),
      danger: true,
      work: () => remove(path).then(changed),
    });

  async function showCode() {
    const { url, image } = await post(`${path}/code`);
    const code = h("img.scan", { src: image, alt: t("二维码", "QR code") });
    const open = h("a", { href: url, target: "_blank", rel: "noreferrer" }, t("打开链接", "Open its link"));
    const step = h("div", { role: "status" });
    fill(box, code, note(t(...link.how), " ", url.startsWith("https://") && open), step);
    follow(code, step);
  }

  async function follow(code, step) {
    let digits = "";
    while (code.isConnected) {
      const { state } = await post(`${path}/poll`, { digits }).catch(() => ({}));
      if (!code.isConnected) return;
      if (state === "done") return (fill(box), changed());
      if (state in ENDED) return fill(box, h("p.problem", ENDED[state]));
      if (state === "scanned") fill(step, note(t("扫到了，请在手机上确认。", "Scanned. Confirm on your phone.")));
      digits = state === "needs_digits" ? await typedDigits(step) : "";
      if (!digits) await pause(2);
    }
  }

  poll(3, async () => (!shown || lamp.offsetParent) && look());
  return h("div.stack", { "data-link": link.name }, note(t(...link.about)), lamp, box, controls);
}

const typedDigits = (step) =>
  new Promise((resolve) => {
    const label = t("手机上显示的数字", "The digits that your phone shows");
    const input = h("input", { inputmode: "numeric", placeholder: label, "aria-label": label });
    const send = () => (fill(step), resolve(input.value));
    input.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), send()));
    fill(step, h("div.row", input, button(t("确定", "Send"), send)));
    input.focus();
  });
