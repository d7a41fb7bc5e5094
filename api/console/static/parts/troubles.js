// Why a service is away, and what to do about it.

import { t, wording } from "../lib/language.js";

export const modelTrouble = wording({
  no_key: t("还没有填模型密钥。", "There is no model key yet."),
  bad_key: t(
    "模型服务不认这个密钥，看看是不是没复制完整。",
    "The model service refuses this key. Was all of it copied?",
  ),
  no_balance: t("模型账户的余额用完了，需要充值。", "The model account has no balance left."),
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

/** Why a message did not leave. A bridge's own code, such as "retcode 1200", shows as it is. */
export const sendTrouble = wording({
  not_connected: t("没连上", "not connected"),
  bad_token: t("令牌不对", "wrong token"),
  logged_out: t("QQ 掉线了", "logged out"),
  not_a_bridge: t("地址不对", "wrong address"),
  no_answer: t("NapCat 不回话", "no answer"),
  deleted: t("内容已删除", "its text was deleted"),
  "the bridge did not answer": t("NapCat 不回话", "no answer"),
  "the bridge said no": t("NapCat 拒绝了", "refused"),
  "QQ did not confirm in time": t("QQ 没有及时确认", "not confirmed in time"),
});

export const biliTrouble = ({ message, needsCookie }) =>
  t(
    message,
    needsCookie
      ? "Bilibili is stopped: the login has expired."
      : "Bilibili is stopped by the site's risk control.",
  );

export const troubleWords = ({ service, cause, message, messageEn }) =>
  service === "model" ? modelTrouble(cause) : t(message, messageEn);
