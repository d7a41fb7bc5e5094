// The API explains itself in English. This says the usual faults in the console's language.

import { t } from "./language.js";

const BY_CODE = {
  offline: t(
    "连不上她了。看看网络，或者 fatfish 是不是还开着。",
    "She cannot be reached. Check the network, and that fatfish is running.",
  ),
  store_away: t("Redis 没有回应，稍后再试。", "Redis is not answering. Try again shortly."),
  store_full: t(
    "Redis 的内存满了，什么都没有写入。",
    "Redis is out of memory. Nothing was stored.",
  ),
  disk_full: t("磁盘满了，什么都没有写入。", "The disk is full. Nothing was stored."),
  conflict: t(
    "它刚在别处被改过，这次没有写入。刷新后再试。",
    "It has just changed elsewhere, so nothing was written. Reload and try again.",
  ),
  internal: t(
    "出了点故障，详情在「状态」的日志里。",
    "Something went wrong. The log under Status has more.",
  ),
};

const IN_CHINESE = [
  [/greater than or equal to (\S+)/, "不能小于 $1"],
  [/less than or equal to (\S+)/, "不能大于 $1"],
  [/greater than (\S+)/, "要大于 $1"],
  [/valid integer/, "要填一个整数"],
  [/(valid|expected a|finite) number/, "要填一个数字"],
  [/at least 1 (character|item)|Field required/, "这一项不能空着"],
  [/at most ([\d,]+) characters/, "最多 $1 个字"],
  [/at most (\d+) items/, "最多 $1 项"],
  [/valid dictionary/, "要填一个 JSON 对象，比如 {}"],
  [/(\S+) is not a QQ number/, "$1 不是 QQ 号"],
  [/starts with http/, "地址要以 http:// 或 https:// 开头"],
  [/only a host, a port and a path/, "只填主机、端口和路径，密钥填在它自己那一栏"],
  [/a key is one line/, "密钥只有英文字母、数字和符号，看看是不是多复制了什么"],
  [/a time of day/, "要填一个时刻，比如 07:30"],
  [/expected a time zone/, "要填一个时区，比如 Asia/Shanghai"],
  [/she is an adult/, "她是成年人：至少 18 岁"],
  [/needs its own key/, "换了地址就要重新填密钥：旧密钥不会发给新地址。新地址不用密钥的话，点「清除」"],
  [/must be one of identity.ownerQQ/, "主动找你的号码，必须是你的 QQ 号之一"],
  [/she is switched off/, "总开关关着，先到「设置」里打开"],
  [/this list is out of date/, "这份清单过期了，什么都没删。关掉再点一次删除"],
  [/traces are kept/, "这一轮的记录已经不在了：只保留 7 天，删除记忆时也会一并清掉"],
  [/two times, such as/, "要填两个时刻，比如 23:30-07:30"],
  [/days of the week/, "填 1（周一）到 7，比如 1-5 或 1,3,6"],
  [/must not be blank/, "这一项不能空着"],
  [/paste it like SESSDATA/, "Cookie 里要有 SESSDATA 和 bili_jct，像这样：SESSDATA=…; bili_jct=…"],
  [/no model to speak with/, "还没有填模型密钥，她说不了话"],
  [/tokens are nearly spent/, "今天的 token 快用完了，她先不主动说话"],
  [/QQ is not connected, and/, "QQ 没连上，而设置里只让她在 QQ 找你"],
  [/not a whole JPEG/, "这不是一张完整的图片，支持 JPEG、PNG、GIF、WebP 和 BMP"],
  [/an image has at most (\d+) MB/, "图片最大 $1 MB"],
  [/at most (\d+) megapixels/, "图片的像素太多了，最多 $1 百万"],
  [/1 to 12 characters/, "名字要是 1 到 12 个汉字、字母或数字"],
  [/not a PNG, so it holds no card/, "这张图不是 PNG，里面没有角色卡，请用原文件"],
  [/cut short|is damaged/, "文件不完整或者损坏了，请重新下载"],
  [/not a (CHARX )?card/, "这不是角色卡，支持 SillyTavern 的 PNG、JSON 和 CHARX"],
  [/this card is empty/, "这张角色卡是空的"],
  [/there is no \w+ with this id/, "它已经不在了"],
  [/over the limit of (\S+ MB)/, "太大了，最多 $1"],
];

export function explain({ code, message = "", field }) {
  if (code in BY_CODE) return BY_CODE[code];
  // Several faults come as "a: why; b: why", and `field` is the first of them.
  const why = message.startsWith(`${field}: `)
    ? message.slice(field.length + 2).split(/; [\w.]+: /)[0]
    : message;
  const [pattern, chinese] = IN_CHINESE.find(([pattern]) => pattern.test(why)) ?? [];
  return pattern ? t(why.match(pattern)[0].replace(pattern, chinese), why) : why;
}
