// Why a service is away, and what to do about it.

import { t, wording } from "../lib/language.js";

export const modelTrouble = wording({
  no_key: t("还没有填模型密钥。", "There is no model key yet."),
  bad_key: t(
    "模型服务不认这个密钥，看看是不是没复制完整。",
    "The model service refuses this key. Was all of it copied?",
  ),
  no_balance: t("模型账户的余额用完了，需要充值。", "The model account has no balance left."),
  forbidden: t(
    "模型服务不让这个账号用这个模型：多半是余额用完了，或者还没开通。",
    "This account may not use this model. Check its balance and its access.",
  ),
  not_api: t(
    "这个地址上是网页，不是模型接口。请照服务商的文档填，通常以 /v1 结尾。",
    "This address gives a web page, not a model API. The right one often ends in /v1.",
  ),
  slow: t("模型服务没能按时回答。", "The model service does not answer in time."),
  no_model: t(
    "找不到这个模型，请核对服务地址和模型名。",
    "No such model. Check the address and the model's name.",
  ),
  busy: t("模型服务太忙了，过一会儿再试。", "The model service is busy. Try again shortly."),
  down: t(
    "连不上模型服务，请核对地址和网络。",
    "The model service cannot be reached. Check the address and the network.",
  ),
  rejected: t(
    "模型服务拒绝了请求，请核对模型名和附加字段。",
    "The service refused the request. Check the model and the extra fields.",
  ),
});

/** Background work that is parked, and why. */
export const workName = wording({
  "background.extract-again": t("还没记下来的聊天", "Talk not yet learned from"),
  "background.digest-again": t("还没写的日记摘要", "Digests not yet written"),
  "background.notes-again": t("还没收尾的日记", "Days without their notes"),
  "background.mood-again": t("还没读出心情的聊天", "Talk not yet read for mood"),
  "background.caption": t("还没看的图片", "Pictures without a caption"),
});
export const workTrouble = wording({
  rejected: t("模型服务不肯收", "the model service refused it"),
  unreadable: t("模型的回答读不懂", "the model's answer could not be read"),
  slow: t("模型没能按时答完", "the model did not finish in time"),
  off: t("记忆关着", "memory is switched off"),
  skipped: t("旧版本跳过了它们，重试会花一些 token", "an earlier version skipped it; a retry costs tokens"),
});

const qqInEnglish = wording({
  off: "QQ is switched off.",
  not_connected: "NapCat is not connected.",
  bad_token: "NapCat refuses this HTTP token.",
  logged_out: "QQ is logged out. Log in again in NapCat.",
  not_a_bridge: "What answers at that address is not a OneBot bridge.",
  no_answer: "NapCat does not answer.",
  wrong_route_token: "A bridge is knocking with the wrong token.",
  no_events: "NapCat's API answers, but it has never sent an event.",
});

export const qqTrouble = (code, message) => t(message, qqInEnglish(code, message));

const sendWords = wording({
  not_connected: t("没连上", "not connected"),
  bad_token: t("令牌不对", "wrong token"),
  logged_out: t("QQ 掉线了", "logged out"),
  not_a_bridge: t("地址不对", "wrong address"),
  no_answer: t("NapCat 不回话", "no answer"),
  down: t("连不上那边的服务器", "its servers cannot be reached"),
  bad_key: t("绑定失效了，要重新扫码", "the link is no longer valid; scan again"),
  unlinked: t("这个渠道关掉了，或者解除了绑定", "the channel is off or unlinked"),
  moderated: t("没有通过平台的内容审核", "the platform's moderation refused it"),
  no_links: t("平台不让发链接", "the platform does not allow links"),
  quota: t("平台给的发送次数用完了", "the platform's quota is used up"),
  shut: t("平台要等你在那边再说一句，才让她接着发", "she may send more only after you write there again"),
  unexplained: t("平台拒绝了，没说原因，可能是内容审核", "refused with no reason, perhaps by moderation"),
  no_upload: t("图片没有传上去", "the picture could not be uploaded"),
  opted_out: t("对方没有允许她主动发消息", "she is not allowed to write there unasked"),
  unconfirmed: t("那边没说发出去没有", "the platform did not confirm it"),
  alert_failed: t("通知地址也没有送到", "no alert address took it"),
  deleted: t("内容已删除", "its text was deleted"),
  "the bridge did not answer": t("NapCat 不回话", "no answer"),
  "the bridge said no": t("NapCat 拒绝了", "refused"),
  "QQ did not confirm in time": t("QQ 没有及时确认", "not confirmed in time"),
  muted: t("她在这个群里被禁言了", "she is muted in this group"),
  not_in_group: t("她已经不在这个群里了", "she is no longer in this group"),
  interrupted: t("对方插话了，改回新的消息", "a new message came first"),
  "dropped by hand": t("你放弃了这条", "given up by hand"),
  "too late to be worth saying": t("过了该说的时候", "too late to be worth saying"),
  "sending it crashed the worker": t("发这条时程序出错了", "sending it crashed the worker"),
  "the bridge gave no result": t("NapCat 的回答读不懂", "the bridge gave no result"),
  "the bridge gave no message id": t("NapCat 没说发出去没有", "the bridge did not confirm it"),
  "the bridge's history cannot tell": t("聊天记录里查不出来", "the chat's history cannot tell"),
  "it never showed in the chat's history": t("聊天记录里一直没有它", "it never showed in the chat"),
  "it came due between a backup and its restore": t(
    "恢复备份时已经过时了",
    "it came due between a backup and its restore",
  ),
});

/** Why a message did not leave. A bridge gives one code for nearly every refusal. */
export function sendTrouble(reason) {
  if (/^(retcode|HTTP) /.test(reason))
    return t(
      `QQ 不让发：可能不是好友了、内容被拦，或者账号受了限制，NapCat 的日志里有原话（${reason}）`,
      `QQ refused it: perhaps no longer a friend, blocked words or a restricted account. NapCat's log says which (${reason})`,
    );
  return sendWords(reason, /^the image's /.test(reason) && t("图片取不到", reason));
}

export const biliTrouble = ({ message, needsCookie }) =>
  t(
    message,
    needsCookie
      ? "Bilibili is stopped: the login has expired."
      : "Bilibili is stopped by the site's risk control.",
  );

export const troubleWords = ({ service, cause, message, messageEn }) =>
  service === "model" ? modelTrouble(cause) : t(message, messageEn);
