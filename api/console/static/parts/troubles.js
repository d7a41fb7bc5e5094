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
  untrusted: t(
    "没法和模型服务建立可信的加密连接。请核对是 http 还是 https；自己签的证书要写进 SSL_CERT_FILE。",
    "No trusted TLS connection can be made. Is it http or https? Name your own certificate in SSL_CERT_FILE.",
  ),
  proxy: t(
    "经过代理连不上模型服务，请核对环境变量里的代理和密码。",
    "The model service cannot be reached through the proxy. Check the proxy and its password.",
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

/** Why a row of the outbox, or a promise, did not leave. */
export const sendTrouble = ({ errorZh, error }) => t(errorZh, error);

export const troubleWords = ({ message, messageEn }) => t(message, messageEn);
