// Times are shown in her time zone, wherever the browser is.

import { language, t } from "./language.js";

export const DAY_MS = 86_400_000;

function formatter(options, locale = language, timeZone = document.body.dataset.zone) {
  let format;
  return (at) =>
    (format ??= new Intl.DateTimeFormat(locale, { timeZone, ...options })).format(new Date(at));
}

/** The day of a moment, as YYYY-MM-DD. */
export const dayOf = formatter({}, "sv");
export const clock = formatter({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
export const today = () => dayOf(Date.now());
export const hoursOf = (hhmm) => Number(hhmm.slice(0, 2)) + hhmm.slice(3, 5) / 60;

/** A formatter for days. A bare date parses as midnight in UTC, so that is its zone. */
export const dayFormatter = (options) => formatter(options, language, "UTC");
export const weekday = dayFormatter({ weekday: "short" });
export const monthDay = dayFormatter({ month: "short", day: "numeric" });
const withYear = dayFormatter({ year: "numeric", month: "short", day: "numeric" });

export function dayName(day) {
  const away = (Date.parse(day) - Date.parse(today())) / DAY_MS;
  const near = { "-1": t("昨天", "Yesterday"), 0: t("今天", "Today"), 1: t("明天", "Tomorrow") };
  return near[away] ?? (Math.abs(away) < 180 ? monthDay : withYear)(day);
}

export const moment = (at) => `${dayName(dayOf(at))} ${clock(at)}`;

export function relative(at) {
  const seconds = (new Date(at) - Date.now()) / 1000;
  const units = {
    year: 31_536_000,
    month: 2_592_000,
    day: 86_400,
    hour: 3600,
    minute: 60,
    second: 1,
  };
  const [unit, size] = Object.entries(units).find(([, size]) => Math.abs(seconds) >= size) ?? [
    "second",
    1,
  ];
  if (unit === "second" && seconds <= 0) return t("刚刚", "just now");
  return new Intl.RelativeTimeFormat(language).format(Math.round(seconds / size), unit);
}
