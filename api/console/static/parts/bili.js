// Bilibili: the login, her drafts that wait for approval, and what the owner types.

import { announceChange, button, pause, toast } from "../lib/actions.js";
import { get, post, remove } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { h } from "../lib/dom.js";
import { dotted, t } from "../lib/language.js";
import { moment, relative } from "../lib/time.js";
import { item, labelled, light, note, paged, show } from "../lib/views.js";
import { troubleWords } from "./troubles.js";

export function biliLight({ enabled, hasCookie, stopped, account, lastPoll }) {
  if (!enabled) return light(t("没有开启", "Off"));
  if (stopped) return light(troubleWords(stopped), "bad");
  if (!hasCookie) return light(t("还没填 Cookie", "No cookie yet"), "warn");
  return light(
    dotted(
      account || t("已开启", "On"),
      lastPoll && t(`${relative(lastPoll)}看过`, `checked ${relative(lastPoll)}`),
    ),
    "good",
  );
}

/** `typedCookie` gives the cookie in the form, if a new one is there. */
export function showBili(box, typedCookie) {
  const again = () => (announceChange(), showBili(box, typedCookie));

  async function write(title, words, send) {
    const text = h("textarea", { required: true }, words);
    const content = [
      labelled(t("内容", "Text"), text),
      note(
        t(
          "所有人都看得到。演习模式下只记录，不会真的发。",
          "Anyone can read it. A dry run records it and sends nothing.",
        ),
      ),
    ];
    if (!(await ask({ title, content, verb: t("发出去", "Send"), work: () => send(text.value) })))
      return;
    toast(t("放进发件箱了", "It is in the outbox"));
    await again();
  }

  async function testLogin() {
    const verdict = await post("/bili/test", { cookie: typedCookie() });
    toast(troubleWords(verdict), verdict.ok ? "" : "bad");
  }

  function draftView({ id, text, createdAt }) {
    const path = `/bili/drafts/${encodeURIComponent(id)}`;
    const approve = () =>
      write(t("发这条动态？", "Post this?"), text, (text) => post(`${path}/approve`, { text }));
    return item(
      text,
      moment(createdAt),
      button(t("看看再发", "Review"), approve, "quiet"),
      button(t("不发", "Discard"), () => remove(path).then(again), "quiet danger"),
    );
  }

  function mentionView({ chat, name, text, at }) {
    const reply = () =>
      write(t(`回复 ${name}`, `Reply to ${name}`), "", (text) =>
        post("/bili/replies", { chat, text }),
      );
    return item(text, dotted(name, moment(at)), button(t("回复", "Reply"), reply, "quiet"));
  }

  return show(box, async () => {
    const status = await get("/bili/status");
    const isOn = status.enabled && status.hasCookie;
    return [
      h(
        "p.callout",
        t(
          "实验功能，没有在真的 B 站上试过，可能给账号带来风险。遇到风控她会立刻停下。",
          "Experimental: untried against the real site, and a risk to the account. She stops at once on risk control.",
        ),
      ),
      h("p.lamp", biliLight(status)),
      note(t(status.lastError, status.lastErrorEn)),
      h(
        "div.row",
        button(t("测试登录", "Test the login"), testLogin),
        status.stopped &&
          !status.stopped.needsCookie &&
          button(
            t("我处理好了，继续", "Resume"),
            () => post("/bili/resume").then(again),
            "primary",
          ),
        isOn &&
          button(t("现在看一眼", "Check now"), () =>
            post("/jobs/bili-poll")
              .then(() => pause(2))
              .then(again),
          ),
        isOn &&
          button(t("发一条动态", "Write a post"), () =>
            write(t("发一条动态", "Write a post"), "", (text) => post("/bili/posts", { text })),
          ),
      ),
      status.drafts > 0 && [
        h("h3", t("她写好了，等你点头", "Waiting for your approval")),
        await paged("/bili/drafts", {}, draftView),
      ],
      isOn && [
        h("h3", t("最近的 @ 和回复", "Recent mentions")),
        await paged("/bili/mentions", { limit: 5 }, mentionView, note(t("还没有。", "None yet."))),
      ],
    ];
  });
}
