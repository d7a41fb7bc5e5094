// First run: four steps from the login link to her first reply. Each saves as it is left.

import { button, onSubmit, toast } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { $, fill, h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { folded, note, section, show } from "../lib/views.js";
import { blame, fieldView, flatten, nested, suggest, valueAt, valuesOf } from "../parts/form.js";
import { allLinks, linkSetup, linkTitle } from "../parts/links.js";
import { testModel } from "../parts/model-test.js";
import { presetPicker } from "../parts/presets.js";
import { qqSetup } from "../parts/qq-setup.js";

const [described, settings, care, state, { items: services }] = await Promise.all(
  ["/console/forms/settings", "/config", "/care", "/state", "/console/services"].map((path) =>
    get(path),
  ),
);
const links = await allLinks();
const fields = Object.fromEntries(flatten(described.items).map((field) => [field.name, field]));
const forms = [...document.forms];

const view = (name, changes) => fieldView({ ...fields[name], ...changes }, valueAt(settings, name));
const elements = (views) => views.map((one) => one.element);

function showStep() {
  const current = Math.max(
    0,
    forms.findIndex((form) => `#step-${form.id}` === location.hash),
  );
  forms.forEach((form, at) => {
    form.hidden = at !== current;
    Object.assign($("#trail").children[at], {
      ariaCurrent: at === current ? "step" : null,
      className: at < current ? "passed" : "",
    });
  });
  $(current ? "h2" : "input[type=password]", forms[current]).focus();
}

function move(form, by) {
  const next = forms[forms.indexOf(form) + by];
  location.assign(next ? `#step-${next.id}` : "/home/chat");
}

function step(id, views, content, beforeSaving = async (changes) => changes) {
  const form = $(`form#${id}`);
  fill($(".body", form), content);
  onSubmit(form, async () => {
    try {
      const changes = await beforeSaving(nested(valuesOf(views)));
      if (!changes) return;
      await post("/config", changes);
      move(form, 1);
    } catch (error) {
      blame(views, error);
    }
  });
  for (const control of form.querySelectorAll("[data-move]"))
    control.addEventListener("click", () => move(form, Number(control.dataset.move)));
}

function modelStep() {
  const views = ["llm.apiKey", "llm.baseUrl", "llm.model"].map((name) => view(name, { help: "" }));
  const [key, address, model] = views;
  const other = { name: t("其他", "Other"), url: "", model: "" };
  const inUse = services.find(({ url }) => url === settings.llm.baseUrl) ?? other;
  const hasKey = !settings.llm.apiKey && !state.troubles.some(({ cause }) => cause === "no_key");
  const [advice, report] = [h("p.note"), h("div.stack", { role: "status" })];
  const details = folded(t("地址和模型", "Address and model"), elements([address, model]));
  let warnedOf, acceptedKey;

  function keyAdvice(service) {
    if (service === other)
      return t("任何兼容 OpenAI 接口的服务都行。", "Any OpenAI-compatible service will do.");
    if (!service.keysAt) return t("它在你自己的机器上，不用密钥。", "It is your own, and needs no key.");
    if (hasKey && service === inUse)
      return t(
        "已经有能用的密钥了（比如 DEEPSEEK_API_KEY），这里可以留空。",
        "A key is already at hand, such as DEEPSEEK_API_KEY. You can leave this empty.",
      );
    const link = { href: service.keysAt, target: "_blank", rel: "noreferrer" };
    const site = h("a", link, new URL(service.keysAt).host);
    return t(["到 ", site, " 创建一个 API key，贴在这里。"], ["Create an API key at ", site, "."]);
  }

  function choose(service) {
    // A key that one service has accepted is not to be shown to another.
    if (key.input.value === acceptedKey) key.input.value = "";
    address.input.value = service === inUse ? settings.llm.baseUrl : service.url;
    model.input.value = service === inUse ? settings.llm.model : service.model;
    details.open = service !== services[0];
    views.forEach((one) => one.complain(""));
    fill(advice, keyAdvice(service));
    fill(report);
  }

  /** What will not work is shown once, and the next press goes on in spite of it. */
  async function tried(changes) {
    if (!changes.llm.baseUrl.trim()) {
      const why = t("这一项不能空着", "This is needed");
      throw Object.assign(new Error(why), { field: address.name });
    }
    if (JSON.stringify(changes) === warnedOf) return changes;
    fill(report, note(t("正在试她要用的几样本事…", "Trying what she needs…")));
    const { words, lacks } = await testModel(changes.llm).catch((error) => {
      fill(report);
      if (error.models?.length) suggest(model, error.models);
      throw error;
    });
    acceptedKey = key.input.value;
    const goOn = t("能聊天，但有些事做不了。不介意的话，再点一次「下一步」。", "She can chat, but not all works. Press Next again to go on.");
    fill(report, lacks && [h("p.callout", goOn), lacks]);
    if (!lacks) return (toast(words), changes);
    warnedOf = JSON.stringify(changes);
  }

  const choice = (service) => {
    const radio = { type: "radio", name: "service", checked: service === inUse };
    return h("label", h("input", { ...radio, onchange: () => choose(service) }), service.name);
  };
  const group = { role: "radiogroup", "aria-label": t("模型服务", "Model service") };
  const choices = h("div.choices", group, [...services, other].map(choice));
  step("model", views, [choices, h("div", key.element, advice), details, report], tried);
  choose(inUse);
}

function herStep() {
  const views = [
    view("selfName"),
    view("ownerName"),
    view("persona.preset", { control: presetPicker(false), help: "" }),
  ];
  step("her", views, [h("div.pair", elements(views.slice(0, 2))), views[2].element]);
}

function youStep() {
  const routine = care.routine.map(({ event, workday }) =>
    view(`care.routine.${event}`, { placeholder: workday.at }),
  );
  const zone = view("timezone");
  suggest(zone, Intl.supportedValuesOf("timeZone"));
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const useHere =
    here !== settings.timezone &&
    h(
      "div",
      button(
        t(`这台设备在 ${here}，用它`, `Use this device's ${here}`),
        () => (zone.input.value = here),
        "quiet",
      ),
    );

  const wasQuick = !settings.qq.debounce.fixed;
  const [quick, patient] = [wasQuick, !wasQuick].map((checked) =>
    h("input", { type: "radio", name: "pace", checked }),
  );
  const pace = h(
    "div.choices",
    { role: "radiogroup", "aria-labelledby": "pace" },
    h(
      "label",
      quick,
      h("b", t("回得快", "Quick")),
      h("span.note", t("你一说完她就回", "She answers once you have finished")),
    ),
    h(
      "label",
      patient,
      h("b", t("有耐心", "Patient")),
      h("span.note", t("等 15 到 25 秒，听你说完", "She waits 15 to 25 s for you to finish")),
    ),
  );
  const paced = (name) => [name, { debounce: { fixed: patient.checked } }];
  const withPace = async (changes) => ({
    ...changes,
    ...Object.fromEntries(["qq", ...links.map(({ name }) => name)].map(paced)),
  });
  const content = [
    h("div.routine", elements(routine)),
    zone.element,
    useHere,
    h(
      "div.field",
      h("span", { id: "pace" }, t("在 QQ 上，她怎么回你", "How she answers on QQ")),
      pace,
    ),
  ];
  step("you", [...routine, zone], content, withPace);
}

function qqStep(links) {
  const box = h("div.stack");
  const connect = async () => {
    await post("/config", { qq: { enabled: true } });
    await show(box, qqSetup);
  };
  if (settings.qq.enabled) show(box, qqSetup);
  else fill(box, h("div", button(t("连接 QQ", "Connect QQ"), connect)));
  const bridge = note(
    t(
      "想让她用一个真正的 QQ 号，就需要一个已经登录那个号的 NapCat。",
      "For a real QQ account of her own, you need NapCat, logged in as her.",
    ),
  );
  step("qq", [], [
    links.map((link) => section(linkTitle(link), linkSetup(link))),
    section("NapCat", h("div.stack", bridge, box)),
  ]);
}

modelStep();
herStep();
youStep();
qqStep(links);
addEventListener("hashchange", showStep);
showStep();
