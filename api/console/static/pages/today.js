// Her day: the tide of her energy, what she will say next, and her mood.

import { announceChange, button, onClick, pause, poll, toast } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { area, caption, chart, scale } from "../lib/chart.js";
import { $, fill, h, svg } from "../lib/dom.js";
import { dotted, reasonWords, t } from "../lib/language.js";
import { clock, dayFormatter, dayOf, hoursOf, moment, today } from "../lib/time.js";
import { facts, note, show } from "../lib/views.js";
import { moodView } from "../parts/mood.js";
import { occasionName, phaseName, putOff } from "../parts/rhythm.js";
import { placeName } from "../parts/scopes.js";

const HEIGHT = 190;
const PATIENCE_MS = 20_000;
const longDate = dayFormatter({ month: "long", day: "numeric", weekday: "long" });
let days = 7;

/** The water stands as high as her energy, and she floats at the present hour. */
function tide(care) {
  return chart(
    HEIGHT,
    t(`一天的精力曲线，现在是 ${care.energy}`, `Energy through the day, now ${care.energy}`),
    (width) => {
      const [x, y] = [scale(0, 24, 0, width), scale(0, 100, HEIGHT - 32, 58)];
      const water = (shift, rise) =>
        care.curve.map((_, at) => [x(at / 2), y(mean(care.curve, at + shift)) - rise]);
      const [size, hour] = [width < 500 ? 72 : 96, hoursOf(clock(Date.now()))];
      const left = Math.max(0, Math.min(width - size, x(hour) - size * 0.42));
      const nap = care.curve.filter((point) => point.asleep);
      const napAt = nap.length > 0 && hoursOf(nap[nap.length >> 1].at);
      return [
        area(water(1, 9), HEIGHT, "far"),
        svg("use", {
          href: "#whale",
          class: care.asleep && "asleep",
          x: left,
          y: y(mean(care.curve, Math.round(hour * 2))) - size * 0.68,
          width: size,
          height: size * 0.78,
        }),
        area(water(0, 0), HEIGHT, "near"),
        nap.length > 0 &&
          !care.asleep &&
          svg("text.nap", { x: x(napAt), y: y(34), "text-anchor": "middle" }, "z z Z"),
        [3, 6, 9, 12, 15, 18, 21].map((at) => caption(`${at}:00`, x(at), HEIGHT - 11)),
      ];
    },
  );
}

/** Energy jumps as she wakes; water does not. */
const mean = (curve, at) =>
  [-1, 0, 1].reduce((sum, step) => sum + curve[(at + step + 48) % 48].energy, 0) / 3;

/** Whichever comes first: her own words, or something that she promised. */
function soonest({ next }, [promised]) {
  if (promised && !(next && Date.parse(next.at) < Date.parse(promised.at)))
    return { at: promised.at, what: t(`约好的：${promised.text}`, `Promised: ${promised.text}`) };
  return next && { at: next.at, what: occasionName(next.kind), why: reasonWords(next.delayedBy) };
}

function nextView(care, agenda) {
  const [next, limit] = [soonest(care, agenda), reasonWords(care.limit)];
  const quiet = (label, mode, minutes) =>
    button(label, () => post("/quiet", { mode, minutes }).then(refresh).then(announceChange));
  return [
    h(
      "p.next",
      next
        ? [h("b", moment(next.at)), h("span.written", next.what)]
        : t("暂时没有打算好的话", "Nothing is planned for now"),
    ),
    facts(
      [t("为什么不更早", "Why not sooner"), next?.why !== limit && next?.why],
      [t("现在不会主动找你", "She holds back now"), limit],
      [
        t("今天主动找你", "Spoke first today"),
        t(
          `${care.spokenToday} 次，最多 ${care.allowance} 次`,
          `${care.spokenToday} of at most ${care.allowance}`,
        ),
      ],
      [t("安静到", "Quiet until"), care.quietUntil && moment(care.quietUntil)],
      [t("知道你忙到", "You are busy until"), care.busyUntil && moment(care.busyUntil)],
    ),
    care.dryRun &&
      h(
        "p.callout",
        t(
          "现在是演习：她只记录，不会真的来找你。",
          "This is a dry run: she records, and sends nothing.",
        ),
      ),
    h(
      "div.row",
      care.quietUntil || care.stopped
        ? quiet(t("可以说话了", "End the quiet"), "off")
        : [
            quiet(t("安静一小时", "Quiet for 1 h"), "minutes", 60),
            quiet(t("三小时", "For 3 h"), "minutes", 180),
            quiet(t("今天都安静", "All day"), "today"),
          ],
    ),
  ];
}

function dayPlan(care, agenda) {
  const occasions = care.occasions
    .filter((one) => one.at && one.enabled && !one.muted)
    .map((one) => ({
      at: one.at,
      what: occasionName(one.kind),
      why: reasonWords(one.impossible ?? one.reason) ?? (one.movedBy && putOff(one.movedBy)),
      over: Boolean(one.reason),
    }));
  const promised = agenda.map(({ at, text }) => ({
    at,
    what: text,
    why: t("约好的", "Promised"),
    promised: true,
  }));
  const plan = [...occasions, ...promised]
    .filter((one) => dayOf(one.at) === today())
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const row = (one) =>
    h(
      "li",
      { class: one.promised ? "promised" : one.over && "over" },
      h("time", clock(one.at)),
      h("span.grow", one.what),
      h("span.note", one.why),
    );
  return plan.length
    ? h("ol.plan", plan.map(row))
    : note(t("今天没有安排。", "Nothing is planned today."));
}

const refresh = () =>
  show($("#next"), async () => {
    const [care, { items: agenda }] = await Promise.all([get("/care"), get("/care/agenda")]);
    const sleeps =
      care.sleepStart !== care.sleepEnd &&
      t(`${care.sleepStart} 睡，${care.sleepEnd} 起`, `sleeps ${care.sleepStart}–${care.sleepEnd}`);
    fill(
      $("#date"),
      dotted(longDate(today()), care.workday ? t("工作日", "Work day") : t("休息日", "Rest day")),
    );
    fill($("#phase"), t(`她${phaseName(care.phase)}`, phaseName(care.phase)));
    fill($("#rhythm"), dotted(t(`精力 ${care.energy}`, `Energy ${care.energy}`), sleeps));
    fill($("#energy"), tide(care));
    fill($("#occasions"), dayPlan(care, agenda));
    return nextView(care, agenda);
  });

const showDoings = () =>
  show($("#doings"), async () => {
    const { enabled, items } = await get("/day");
    const row = ({ at, text, done }) =>
      h(
        "li",
        h("time", at),
        h("span.grow.written", text),
        !done && h("span.note", t("打算", "Planned")),
      );
    if (items.length) return h("ol.plan", items.map(row));
    return note(
      enabled
        ? t("她还没想好今天做什么。", "She has not made up today yet.")
        : t("这一项在设置里关着。", "This is off in the settings."),
    );
  });

const showMood = () => show($("#mood"), async () => moodView(await get("/mood", { days }), days));

const spans = [7, 30].map((span) => {
  const control = button(
    t(`${span} 天`, `${span} days`),
    () => {
      days = span;
      for (const other of spans) other.ariaPressed = other === control;
      return showMood();
    },
    "quiet",
  );
  return Object.assign(control, { ariaPressed: span === days });
});
fill($("#spans"), spans);

async function hasSpoken(turn) {
  for (const until = Date.now() + PATIENCE_MS; Date.now() < until; await pause(0.5)) {
    const { items } = await get("/chat", { limit: 10 });
    if (items.some((line) => line.role === "assistant" && line.turn === turn)) return true;
  }
  return false;
}

onClick($("#say"), async () => {
  const { turn, chat, dryRun } = await post("/care/say");
  if (dryRun) return toast(t("演习中：记下了，没有发", "Dry run: recorded, not sent"));
  if (!(await hasSpoken(turn))) {
    announceChange();
    throw new Error(
      t(
        "她还没说出话来。没说成的话，原因会记在「关心」里。",
        "She has said nothing yet. If she does not, Care will show why.",
      ),
    );
  }
  if (chat === "web") location.assign("/home/chat");
  else toast(t(`她这就去 ${placeName(chat)} 找你`, `She is writing to you on ${placeName(chat)}`));
});

poll(60, () => Promise.all([refresh(), showMood(), showDoings()]));
