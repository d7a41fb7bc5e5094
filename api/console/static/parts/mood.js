// Her mood: now, over time, and why.

import { area, caption, chart, dot, line, rule, scale } from "../lib/chart.js";
import { h } from "../lib/dom.js";
import { t, wording } from "../lib/language.js";
import { DAY_MS, dayName, dayOf, moment } from "../lib/time.js";
import { item, items, meter, note, tag } from "../lib/views.js";

const HEIGHT = 130;
const FEELINGS = {
  joy: t("开心", "Joy"),
  ease: t("踏实", "Ease"),
  sweetness: t("甜", "Sweetness"),
  tenderness: t("心疼", "Tenderness"),
  worry: t("担心", "Worry"),
  jealousy: t("吃醋", "Jealousy"),
};
const labelInEnglish = wording({
  特别好: "Wonderful",
  不错: "Good",
  平静: "Calm",
  有点低落: "A little low",
  很低落: "Low",
});

function moodChart(mood, days) {
  const now = Date.parse(mood.at);
  const start = now - days * DAY_MS;
  const samples = [
    { at: start, value: mood.history[0]?.value ?? mood.value },
    ...mood.history,
    mood,
  ];
  const values = [mood.baseline, ...samples.map((sample) => sample.value)];
  return chart(HEIGHT, t(`最近 ${days} 天的心情`, `Mood over ${days} days`), (width) => {
    const x = scale(start, now, 0, width - 5);
    const y = scale(Math.min(...values) - 5, Math.max(...values) + 2, HEIGHT - 22, 4);
    const points = samples.map((sample) => [x(+new Date(sample.at)), y(sample.value)]);
    const date = (share, anchor) =>
      caption(dayName(dayOf(start + share * days * DAY_MS)), share * width, HEIGHT - 4, anchor);
    return [
      rule(y(mood.baseline), width),
      area(points, HEIGHT - 22),
      line(points),
      dot(points.at(-1)),
      date(0, "start"),
      date(0.5),
      date(1, "end"),
    ];
  });
}

function reasonView({ text, at, change }) {
  return item(
    text,
    moment(at),
    tag(`${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)}`, change < 0 ? "warn" : "good"),
  );
}

export function moodView(mood, days) {
  if (!mood.enabled)
    return note(
      t("心情关着，可以在「设置」里打开。", "Moods are off. They can be turned on in Settings."),
    );
  const feeling = ([name, label]) =>
    h("li", { class: name }, h("span.note", label), meter(mood.feelings[name], 100, label));
  return [
    h(
      "p.mood-now",
      h("b", t(mood.label, labelInEnglish(mood.label))),
      h("span.note", `${Math.round(mood.value)} / 100`),
    ),
    moodChart(mood, days),
    h("ul.feelings", Object.entries(FEELINGS).map(feeling)),
    items(
      mood.reasons
        .filter((reason) => reason.text)
        .slice(0, 4)
        .map(reasonView),
      note(
        t(
          "聊过天之后，这里会写下她为什么高兴或担心。",
          "Once you have talked, her reasons appear here.",
        ),
      ),
    ),
  ];
}
