// The API explains itself in English. This says the usual faults in the console's language.

import { t } from "./language.js";

const BY_CODE = {
  offline: t("连不上她了。看看网络，或者 fatfish 是不是还开着。", "She cannot be reached. Check the network, and that fatfish is running."),
  store_away: t("Redis 没有回应，稍后再试。", "Redis is not answering. Try again shortly."),
  store_full: t("Redis 的内存满了，什么都没有写入。", "Redis is out of memory. Nothing was stored."),
  disk_full: t("磁盘满了，什么都没有写入。", "The disk is full. Nothing was stored."),
  conflict: t("它刚在别处被改过，这次没有写入。刷新后再试。", "It has just changed elsewhere, so nothing was written. Reload and try again."),
  internal: t("出了点故障，详情在「状态」的日志里。", "Something went wrong. The log under Status has more."),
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
  [/needs its own key/, "换了地址的备用模型要重新填密钥"],
  [/must be one of identity.ownerQQ/, "主动找你的号码，必须是你的 QQ 号之一"],
  [/she is switched off/, "总开关关着，先到「设置」里打开"],
  [/traces are kept/, "这一轮的记录已经不在了：只保留 7 天，删除记忆时也会一并清掉"],
  [/over the limit of (\S+ MB)/, "太大了，最多 $1"],
];

export function explain({ code, message = "", field }) {
  if (code in BY_CODE) return BY_CODE[code];
  // Several faults come as "a: why; b: why", and `field` is the first of them.
  const why = message.startsWith(`${field}: `) ? message.slice(field.length + 2).split(/; [\w.]+: /)[0] : message;
  const [pattern, chinese] = IN_CHINESE.find(([pattern]) => pattern.test(why)) ?? [];
  return pattern ? t(why.match(pattern)[0].replace(pattern, chinese), why) : why;
}
