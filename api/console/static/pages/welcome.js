// First run: four steps from the login link to her first reply. Each saves as it is left.

import { button, onSubmit, toast } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { $, fill, h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { folded, note, show } from "../lib/views.js";
import { blame, fieldView, flatten, nested, suggest, valueAt, valuesOf } from "../parts/form.js";
import { testModel } from "../parts/model-test.js";
import { presetPicker } from "../parts/presets.js";
import { qqSetup } from "../parts/qq-setup.js";

const QUICK_MS = 3000;
const [described, settings, care, state] = await Promise.all(
  ["/console/forms/settings", "/config", "/care", "/state"].map((path) => get(path)),
);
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
  $(current ? "h2" : "input", forms[current]).focus();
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
      await post("/config", await beforeSaving(nested(valuesOf(views))));
      move(form, 1);
    } catch (error) {
      blame(views, error);
    }
  });
  for (const control of form.querySelectorAll("[data-move]"))
    control.addEventListener("click", () => move(form, Number(control.dataset.move)));
}

function modelStep() {
  const [key, ...service] = ["llm.apiKey", "llm.baseUrl", "llm.model"].map((name) => view(name));
  const isFromEnvironment =
    !settings.llm.apiKey && !state.troubles.some((trouble) => trouble.cause === "no_key");
  const content = [
    key.element,
    isFromEnvironment &&
      note(
        t(
          "已经有能用的密钥了（比如 DEEPSEEK_API_KEY），这里可以留空。",
          "A key is already at hand, such as DEEPSEEK_API_KEY. You can leave this empty.",
        ),
      ),
    folded(t("用别的模型服务", "Use another service"), elements(service)),
  ];
  step(
    "model",
    [key, ...service],
    content,
    async (changes) => (toast(await testModel(changes.llm)), changes),
  );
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

  const wasQuick = settings.qq.debounce.shortWaitMs <= QUICK_MS;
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
      h("span.note", t("你停 3 秒她就回", "She answers after 3 s")),
    ),
    h(
      "label",
      patient,
      h("b", t("有耐心", "Patient")),
      h("span.note", t("等 15 到 25 秒，听你说完", "She waits 15 to 25 s for you to finish")),
    ),
  );
  const wait = (name) => [name, quick.checked ? QUICK_MS : fields[`qq.debounce.${name}`].default];
  const withPace = async (changes) =>
    quick.checked === wasQuick
      ? changes
      : {
          ...changes,
          qq: { debounce: Object.fromEntries(["shortWaitMs", "longWaitMs"].map(wait)) },
        };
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

function qqStep() {
  const box = h("div.stack");
  const connect = async () => {
    await post("/config", { qq: { enabled: true } });
    await show(box, qqSetup);
  };
  if (settings.qq.enabled) show(box, qqSetup);
  else fill(box, h("div", button(t("连接 QQ", "Connect QQ"), connect)));
  step("qq", [], box);
}

modelStep();
herStep();
youStep();
qqStep();
addEventListener("hashchange", showStep);
showStep();
