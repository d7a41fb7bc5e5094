// Connecting NapCat: what to paste, a live light, and binding the owner's number.

import { announceChange, button, poll, toast } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dotted, t } from "../lib/language.js";
import { clock } from "../lib/time.js";
import { copyable, folded, light, note, select } from "../lib/views.js";
import { troubleWords } from "./troubles.js";

const PLACES = {
  same_host: [t("就在这台机器上", "On this machine"), ""],
  docker: [
    t("在这台机器的 Docker 里", "In Docker on this machine"),
    "Start her with FATFISH_HOST=0.0.0.0. On Linux, give the container --add-host=host.docker.internal:host-gateway.",
  ],
  compose: [t("和她在同一个 compose 里", "In her compose project"), ""],
  remote: [
    t("在另一台机器上", "On another machine"),
    "Start her with FATFISH_HOST=0.0.0.0, and use an address that the other machine can reach.",
  ],
};

const SWITCH_ON_FIRST = t(
  "没有开启。先打开上面的「连接 QQ」并保存，NapCat 才连得上。",
  "Off. Switch QQ on above and save, or NapCat cannot connect.",
);

export function qqLight(status) {
  if (!status.enabled) return light(t("没有开启", "Off"));
  if (status.otherAccount && !status.problem)
    return light(
      t(
        `已连接 ${status.account}。她同时只用一个号，没有接 ${status.otherAccount}：请关掉其中一个 NapCat。`,
        `Connected as ${status.account}. She uses one account at a time, so ${status.otherAccount} is turned away: stop one bridge.`,
      ),
      "warn",
    );
  if (status.connected && !status.problem)
    return light(dotted(t("已连接", "Connected"), status.nickname, status.account), "good");
  if (!status.lastEvent && ["", "not_connected"].includes(status.problem))
    return light(t("等 NapCat 连过来…", "Waiting for NapCat…"), "warn");
  return light(troubleWords(status), "bad");
}

export const testQQ = (beforeTrying = async () => {}) =>
  button(t("测试连接", "Test the connection"), async () => {
    await beforeTrying();
    const result = await post("/qq/test");
    if (result.problem) throw new Error(troubleWords(result));
    toast(dotted(t("连上了", "Connected"), result.app, result.nickname));
    announceChange();
  });

function pasteSteps({ token, addresses }) {
  const [socket, events, secret] = [h("div.stack"), h("div"), h("div")];
  const showToken = (token) => fill(secret, copyable(token, { secret: true }));
  showToken(token);
  addEventListener("fish:state", async () => {
    if (secret.isConnected) showToken((await post("/qq/setup")).token);
  });
  const place = select(
    addresses.map((address) => [address.place, PLACES[address.place][0]]),
    null,
    { "aria-label": t("NapCat 在哪里", "Where NapCat runs") },
  );
  function choose() {
    const address = addresses[place.selectedIndex];
    fill(
      socket,
      copyable(address.socketUrl),
      note(PLACES[address.place][1] && t(address.note, PLACES[address.place][1])),
    );
    fill(events, copyable(address.eventUrl));
  }
  place.addEventListener("change", choose);
  choose();
  return {
    steps: [
      h("li", h("div.row", t("NapCat 运行", "NapCat runs"), place)),
      h(
        "li",
        h(
          "p",
          t(
            "在 NapCat 里点「网络配置 → 新建 → Websocket 客户端」，名称随便起（比如 fatfish），URL 填：",
            "In NapCat, add a WebSocket client under Network. Give it any name, and this URL:",
          ),
        ),
        socket,
      ),
      h(
        "li",
        h("p", t("Token 换成下面这个：", "Replace its token with this one:")),
        secret,
      ),
      h(
        "li",
        t(
          "打开「启用」和「上报自身消息」，把「重连间隔」改成 3000，然后保存。",
          "Switch on 启用 (enable) and 上报自身消息 (report own messages), set 重连间隔 (reconnect interval) to 3000, and save.",
        ),
      ),
    ],
    overHttp: folded(
      t("想用 HTTP 连接？", "Prefer HTTP?"),
      note(
        t(
          "新建「HTTP 客户端」，填下面的 URL 和同一个 Token，打开「上报自身消息」；再新建「HTTP 服务器」，把它的地址和令牌填进设置。",
          "Add an HTTP client with this URL and the same token, and switch on 上报自身消息. Then add an HTTP server, and put its address and token in Settings.",
        ),
      ),
      events,
    ),
  };
}

/** A code shows when it ends, and says so once it has. A new one can always be had. */
function offerCode(box) {
  async function ask() {
    const { code, expiresAt, seconds } = await post("/qq/bind");
    const again = button(t("换一个口令", "Get a new code"), ask, "quiet");
    const until = note(t(`${clock(expiresAt)} 之前有效。`, `Good until ${clock(expiresAt)}.`));
    fill(box, copyable(code), h("div.row", until, again));
    const ended = h("p.problem", t("这个口令过期了。", "This code has expired."));
    setTimeout(() => again.isConnected && fill(box, h("div.row", ended, again)), seconds * 1000);
  }
  return button(t("给我一个口令", "Get a code"), ask);
}

/** `onBound` is called once the owner's number has been bound by a code. */
export async function qqSetup(onBound = () => {}) {
  const { steps, overHttp } = pasteSteps(await post("/qq/setup"));
  const [lamp, binding] = [h("p.lamp", { role: "status" }), h("div")];
  let wasBound;
  const getCode = offerCode(binding);

  poll(2, async () => {
    if (wasBound !== undefined && !lamp.offsetParent) return;
    const status = await get("/qq/status");
    const now = status.enabled ? qqLight(status) : light(SWITCH_ON_FIRST, "warn");
    if (!now.isEqualNode(lamp.firstChild)) fill(lamp, now);
    if (status.ownerBound === wasBound) return;
    fill(
      binding,
      status.ownerBound
        ? h("p.fine", t("她已经认得你的 QQ 号了。", "She knows your QQ number."))
        : getCode,
    );
    if (wasBound === false) onBound();
    wasBound = status.ownerBound;
  });

  const bind = h(
    "li",
    h(
      "p",
      t(
        "用你自己的 QQ 私聊她，发一个口令，她就认得你了：",
        "Send her a code in private from your own QQ, and she will know you:",
      ),
    ),
    binding,
  );
  return [lamp, h("ol.steps", steps, bind), overHttp];
}
