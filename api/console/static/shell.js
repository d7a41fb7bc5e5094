// Around every page: theme, language, how she is, and a banner when something is wrong.

import { poll } from "./lib/actions.js";
import { get } from "./lib/api.js";
import { ask } from "./lib/dialogs.js";
import { $, fill, h } from "./lib/dom.js";
import { language, t } from "./lib/language.js";
import { phaseName } from "./parts/rhythm.js";
import { troubleWords } from "./parts/troubles.js";

function prefer(name, value) {
  document.cookie = `fatfish-${name}=${value}; path=/; max-age=31536000; samesite=lax`;
}

$("#switch-language").addEventListener("click", () => {
  prefer("lang", language === "en" ? "zh" : "en");
  location.reload();
});

$("#switch-theme")?.addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  prefer("theme", (dataset.theme = isDark ? "light" : "dark"));
});

$("#leave")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const everywhere = h("input", { type: "checkbox" });
  const words = t(
    "也退出其他所有设备，并作废还没用过的登录链接",
    "Also log out every other device, and void unused login links",
  );
  ask({
    title: t("退出登录", "Log out"),
    content: h("label.row", everywhere, words),
    verb: t("退出", "Log out"),
    work: () => {
      localStorage.clear();
      event.target.elements.everywhere.value = everywhere.checked ? "1" : "";
      event.target.submit();
    },
  });
});

function warnings(state, bili) {
  const placeOf = (service) =>
    ({ budget: "settings?field=limits.dailyTokens", backup: "status#data" })[service] ??
    `settings#${service.split(":")[0]}`;
  return [
    !state.enabled && [
      t("总开关关着：她不记也不回，提醒照常。", "She is switched off. Reminders still fire."),
      "settings#identity",
    ],
    !state.ready && [
      t("后台没有在运行，消息会先存着。", "No worker is running. Messages are kept."),
      "status",
    ],
    ...state.troubles.map((trouble) => [troubleWords(trouble), placeOf(trouble.service)]),
    bili.enabled && bili.stopped && [troubleWords(bili.stopped), "settings#bili"],
    bili.drafts > 0 && [
      t("她写了 B 站动态，等你点头才发。", "A Bilibili post of hers waits for your approval."),
      "settings#bili",
    ],
  ].filter(Boolean);
}

let shown = "[]";

function showBanners(found) {
  if (shown === (shown = JSON.stringify(found))) return; // or a screen reader would say them again
  const banner = ([words, place]) =>
    h("p.banner", words, place && h("a", { href: `/home/${place}` }, t("去看看", "Look")));
  fill($("#banners"), found.map(banner));
}

async function lookIn() {
  try {
    const [state, care, bili] = await Promise.all([
      get("/state"),
      get("/care"),
      get("/bili/status"),
    ]);
    showBanners(warnings(state, bili));
    fill($("#her-name"), state.name);
    fill(
      $("#presence"),
      care.quietUntil ? t("安静陪着你", "Keeping quiet") : phaseName(care.phase),
    );
    $(".side").classList.toggle("asleep", care.asleep);
    $(".menu [href$=status]").classList.toggle("attention", state.unsent + state.setAside > 0);
  } catch (error) {
    showBanners([[error.message]]);
  }
}

if ($("#banners")) {
  poll(10, lookIn);
  addEventListener("fish:state", lookIn);
}
