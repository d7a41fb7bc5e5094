// What went wrong, in the language of the page.

import { t, wording } from "../lib/language.js";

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
