// What kind a memory is, and how it fades.

import { area, caption, chart, dot, line, rule, scale } from "../lib/chart.js";
import { percent, t } from "../lib/language.js";

export const KINDS = {
  profile: t("为人", "Profile"),
  preference: t("喜好", "Preference"),
  fact: t("事实", "Fact"),
  promise: t("说好的", "Agreement"),
  event: t("经历", "Event"),
  emotion: t("心情", "Emotion"),
};

const DAYS_AHEAD = 180;

export const energyIn = (days, { energy, halfLifeDays }) =>
  halfLifeDays ? energy * 2 ** (-days / halfLifeDays) : energy;

export function fadingWords(memory) {
  if (!memory.halfLifeDays) return t("不会淡忘", "Never fades");
  return t(`还记得 ${percent(memory.energy)}`, `${percent(memory.energy)} clear`);
}

/** Every curve spans the same half year, so that two memories can be compared at a glance. */
export function fadingCurve(memory, height, withAxis = false) {
  return chart(height, fadingWords(memory), (width) => {
    const floor = height - (withAxis ? 20 : 1);
    const [x, y] = [
      scale(0, DAYS_AHEAD, withAxis ? 5 : 1, width - 1),
      scale(0, 1, floor, withAxis ? 5 : 1),
    ];
    const points = Array.from({ length: 31 }, (_, step) => (step / 30) ** 2 * DAYS_AHEAD).map(
      (day) => [x(day), y(energyIn(day, memory))],
    );
    const axis = withAxis && [
      rule(floor, width),
      dot(points[0]),
      caption(t("现在", "Now"), 0, height - 3, "start"),
      caption(t("三个月后", "3 months"), width / 2, height - 3),
      caption(t("半年后", "6 months"), width, height - 3, "end"),
    ];
    return [area(points, floor), line(points), axis];
  });
}
