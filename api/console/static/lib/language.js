// Chinese or English. A text is written once in both, side by side, as in the templates.

export const language = document.documentElement.lang;
export const t = (zh, en) => (language === "en" ? en : zh);

/** Words for the API's codes. A code that the table lacks is shown as it is. */
export const wording = (table) => (code, otherwise) =>
  Object.hasOwn(table, code) ? table[code] : otherwise || code;

/** Some of the API's reasons come worded in both languages. */
export const reasonWords = (reason) => reason && t(reason.zh, reason.en);

export const number = (value) => value.toLocaleString(language, { maximumFractionDigits: 2 });
export const compact = (value) =>
  value.toLocaleString(language, { notation: "compact", maximumFractionDigits: 1 });
export const percent = (share) => `${Math.round(share * 100)}%`;
export const listed = (items) => items.join(t("、", ", "));
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
