// Words for her day and the owner's.

import { t, wording } from "../lib/language.js";

export const phaseName = wording({
  asleep: t("睡着了", "Asleep"),
  waking: t("刚睡醒", "Just awake"),
  drowsy: t("有点困了", "Getting sleepy"),
  tired: t("懒洋洋的", "A little tired"),
  awake: t("悠闲地漂着", "Drifting along"),
  lively: t("精神正好", "Full of life"),
});

export const occasionName = wording({
  morning: t("早安", "Good morning"),
  beforeWork: t("上班前", "Before work"),
  lunch: t("午饭", "Lunch"),
  offWork: t("下班", "Off work"),
  dinner: t("晚饭", "Dinner"),
  bedtime: t("睡前", "Bedtime"),
  longSilence: t("一整天没你的消息", "A long silence"),
  comfort: t("你难受之后", "After a bad moment"),
  dates: t("生日和纪念日", "Birthdays and dates"),
  beforeEvent: t("你有事之前", "Before an event"),
  afterEvent: t("事后问问结果", "Asking how it went"),
  checkIn: t("担心你，问一声", "Checking in on you"),
  thought: t("忽然想起你", "A passing thought"),
  onRequest: t("你让她说的", "At your request"),
});

export const putOff = ({ zh, en }) => t(`推迟了：${zh}`, `Put off: ${en}`);

export const eventName = wording({
  wake: t("起床", "Wake up"),
  work: t("上班", "Work"),
  lunch: t("午饭", "Lunch"),
  offWork: t("下班", "Off work"),
  dinner: t("晚饭", "Dinner"),
  bed: t("睡觉", "Bed"),
});
