// Plain words for the values of a choice. One that is not here shows as it is.

import { t } from "../lib/language.js";

const OPTIONS = {
  "persona.relationMode": {
    "": t("自己写", "In my own words"),
    friend: t("朋友", "Friend"),
    pet: t("宠物", "Pet"),
    workmate: t("工作搭子", "Workmate"),
    partner: t("恋人", "Partner"),
  },
  "qq.groupMode": {
    mention: t("被叫到才说", "When called"),
    all: t("想说就说", "Whenever she likes"),
    off: t("不说话", "Never"),
  },
  "qqbot.groups": {
    mine: t("你 @ 过她的群", "Those in which you have called her"),
    all: t("她在的所有群", "All that she is in"),
    off: t("都不应", "None"),
  },
  "schedule.proactiveFrequency": {
    quiet: t("偶尔", "Seldom"),
    normal: t("适中", "Sometimes"),
    chatty: t("经常", "Often"),
  },
  "schedule.proactiveChannel": {
    auto: t("哪里在线去哪里", "Wherever I am"),
    qq: t("只在 QQ", "QQ only"),
  },
  "care.deepRead": {
    off: t("从不", "Never"),
    ambiguous: t("读", "Yes"),
    always: t("读（同上）", "Yes (the same)"),
  },
  "web.provider": {
    deepseek: "DeepSeek",
    bocha: t("博查", "Bocha"),
    tavily: "Tavily",
    searxng: "SearXNG",
  },
  "voice.provider": { deepseek: "DeepSeek", openai: t("兼容 OpenAI 的服务", "OpenAI-compatible") },
  "embeddings.provider": {
    ollama: "Ollama",
    openai: t("兼容 OpenAI 的服务", "OpenAI-compatible"),
    local: t("本机运行", "On this machine"),
  },
};

export const optionName = (setting, value) => OPTIONS[setting]?.[value] ?? value;
