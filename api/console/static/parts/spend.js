// What she has cost: against today's cap, by day, and by purpose.

import { get } from "../lib/api.js";
import { caption, chart, rule, scale } from "../lib/chart.js";
import { h, svg } from "../lib/dom.js";
import { compact, dotted, number, percent, t, wording } from "../lib/language.js";
import { DAY_MS, dayName, today } from "../lib/time.js";
import { figures, folded, meter, note, table } from "../lib/views.js";
import { money } from "./money.js";

const DAYS = 30;
const HEIGHT = 120;
const purposeName = wording({
  chat: t("聊天", "Chat"),
  proactive: t("主动找你", "Speaking first"),
  opener: t("发之前看一眼", "Checking openers"),
  vision: t("看图", "Images"),
  extract: t("记事", "Remembering"),
  consolidate: t("合并记忆", "Consolidation"),
  mood: t("心情", "Mood"),
  concern: t("留意安危", "Concern"),
  remind: t("想好怎么提醒", "Wording reminders"),
  digest: t("写摘要", "Digests"),
  seal: t("封存日记", "Sealing"),
  search: t("搜索", "Searching"),
  read: t("读链接", "Reading links"),
  speak: t("发语音", "Speaking aloud"),
  listen: t("听语音", "Transcribing"),
  doings: t("她的一天", "Her day"),
  probe: t("测试模型", "Testing the model"),
  react: t("读反应", "Reading reactions"),
});

const tokens = (spend) => spend.cached + spend.uncached + spend.output;
const sum = (spends, of) => spends.reduce((total, spend) => total + of(spend), 0);
const costOf = (spends) =>
  spends.some((spend) => spend.cost != null) ? money(sum(spends, (spend) => spend.cost ?? 0)) : "—";

function byDay(days) {
  const start = Date.parse(today()) - (DAYS - 1) * DAY_MS;
  return chart(HEIGHT, t("每天用的 token", "Tokens by day"), (width) => {
    const [step, floor] = [width / DAYS, HEIGHT - 20];
    const tall = scale(0, Math.max(...days.map(tokens)), 0, floor - 4);
    function bar(day) {
      const x = ((Date.parse(day.date) - start) / DAY_MS) * step;
      const part = (look, amount) =>
        svg(`rect.${look}`, {
          x: x + 1.5,
          width: step - 3,
          y: floor - tall(amount),
          height: tall(amount),
          rx: 3,
        });
      return svg(
        "g",
        svg("title", dotted(dayName(day.date), `${number(tokens(day))} token`, costOf([day]))),
        part("cached", tokens(day)),
        part("paid", tokens(day) - day.cached),
      );
    }
    const first = new Date(start).toISOString().slice(0, 10);
    return [
      rule(floor, width),
      days.map(bar),
      caption(dayName(first), 0, HEIGHT - 3, "start"),
      caption(t("淡的是命中缓存的部分", "Faint is cached"), width / 2, HEIGHT - 3),
      caption(dayName(today()), width, HEIGHT - 3, "end"),
    ];
  });
}

function spendTable(heading, groups) {
  const row = ([name, spends]) => [
    name,
    number(sum(spends, (spend) => spend.requests)),
    compact(sum(spends, tokens)),
    costOf(spends),
  ];
  return table([heading, t("次数", "Requests"), "token", t("花费", "Cost")], groups.map(row));
}

export async function spendView() {
  const { budget, total, items: days } = await get("/usage", { days: DAYS });
  const used = t(
    `今天计入 ${compact(budget.spent)}，上限 ${compact(budget.cap)} token`,
    `${compact(budget.spent)} of today's ${compact(budget.cap)} tokens counted`,
  );
  const cap = h(
    "a",
    { href: "/home/settings?field=limits.dailyTokens" },
    t("调整上限", "Change the cap"),
  );
  const purposes = [
    ...Map.groupBy(
      days.flatMap((day) => day.purposes),
      (spend) => purposeName(spend.purpose),
    ),
  ];
  return [
    h(
      "div.budget",
      { class: budget.state },
      note(used, " · ", cap),
      meter(budget.spent, budget.cap, used),
    ),
    note(
      t(
        "命中缓存的 token 便宜，对上限只按一成算；下面是实际用的，所以会多一些。",
        "Cached tokens are cheap, and count a tenth against the cap. The figures below are what was really used, so they are higher.",
      ),
    ),
    days.length === 0
      ? note(t("还没有用过模型。", "No model has been used yet."))
      : [
          figures(
            [t(`${DAYS} 天约合`, `${DAYS} days, about`), total.cost != null && money(total.cost)],
            [t(`${DAYS} 天 token`, `Tokens in ${DAYS} days`), compact(tokens(total))],
            [t("缓存命中率", "Cache hit rate"), percent(total.cacheHitRate ?? 0)],
          ),
          byDay(days),
          spendTable(
            t("用在哪", "Purpose"),
            purposes.sort(([, a], [, b]) => sum(b, tokens) - sum(a, tokens)),
          ),
          folded(
            t("按天看", "Day by day"),
            spendTable(
              t("日期", "Day"),
              days.map((day) => [dayName(day.date), [day]]),
            ),
          ),
        ],
  ];
}
