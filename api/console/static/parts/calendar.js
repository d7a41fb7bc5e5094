// A month, with the days that have a page marked by how much was said.

import { iconButton } from "../lib/actions.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { DAY_MS, dayFormatter, monthDay, today } from "../lib/time.js";

const A_MONDAY = Date.UTC(2024, 0, 1);
const monthName = dayFormatter({ year: "numeric", month: "long" });
const initial = dayFormatter({ weekday: "narrow" });

function shifted(month, by) {
  const first = new Date(`${month}-01`);
  first.setUTCMonth(first.getUTCMonth() + by);
  return first.toISOString().slice(0, 7);
}

/** `month` is YYYY-MM, and `pages` maps a date to its summary. */
export function calendar(month, pages, chosen, onTurn) {
  const first = new Date(`${month}-01`);
  const length = (new Date(`${shifted(month, 1)}-01`) - first) / DAY_MS;
  const most = Math.max(...[...pages.values()].map((page) => page.messages));

  function cell(number) {
    const date = `${month}-${String(number).padStart(2, "0")}`;
    const page = pages.get(date);
    if (!page) return h("span", { class: date === today() && "today" }, number);
    const attributes = {
      href: `#${date}`,
      "aria-label": monthDay(date),
      "aria-current": date === chosen && "date",
      "data-depth": Math.ceil((3 * page.messages) / most),
    };
    return h("a", { ...attributes, class: date === today() && "today" }, number);
  }

  const later = iconButton("right", t("下个月", "Next month"), () => onTurn(shifted(month, 1)));
  later.disabled = month >= today().slice(0, 7);
  return [
    h(
      "div.turner",
      iconButton("left", t("上个月", "Previous month"), () => onTurn(shifted(month, -1))),
      h("h2", monthName(first)),
      later,
    ),
    h(
      "div.month",
      Array.from({ length: 7 }, (_, at) => h("b", initial(A_MONDAY + at * DAY_MS))),
      Array.from({ length: (first.getUTCDay() + 6) % 7 }, () => h("span")),
      Array.from({ length }, (_, at) => cell(at + 1)),
    ),
  ];
}
