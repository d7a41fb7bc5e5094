// Bringing her into DeepSeek Harness, and into any MCP client.

import { button } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { dotted, t } from "../lib/language.js";
import { relative } from "../lib/time.js";
import { copyable, folded, light, note } from "../lib/views.js";

export function dshLight({ present, lastContact }) {
  if (present) return light(t("已连接", "Connected"), "good");
  return light(
    lastContact
      ? dotted(t("现在没开", "Not running"), relative(lastContact))
      : t("还没连过", "Never connected"),
  );
}

export async function dshSetup() {
  const status = await get("/dsh/status");
  const token = h(
    "div",
    button(t("查看令牌", "Show the token"), async () =>
      fill(token, copyable((await post("/dsh/token")).token, { secret: true })),
    ),
  );
  return [
    h("p.lamp", dshLight(status)),
    h(
      "p",
      t(
        "在装了 DSH 的机器上运行这一行，再重启 DSH：",
        "Run this where DSH is installed, then restart DSH:",
      ),
    ),
    copyable(status.installCommand),
    folded(
      t("DSH 在另一台机器上", "DSH is on another machine"),
      note(
        t("加上她的地址，安装时会问你要令牌。", "Add her address. The command asks for the token."),
      ),
      copyable(`fatfish dsh install --url ${location.origin}`),
      token,
    ),
    status.sessions.length > 0 &&
      folded(
        t("最近的会话", "Recent sessions"),
        status.sessions.map(({ id, lastSpoke }) =>
          h("div", note(relative(lastSpoke)), copyable(id)),
        ),
      ),
    folded(
      t("在别的 MCP 客户端里用她的工具", "Her tools in another MCP client"),
      copyable(JSON.stringify({ command: "fatfish", args: ["mcp"] })),
    ),
  ];
}
