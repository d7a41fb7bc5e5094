// What she remembers: as cards, as stars, in the archive, and its upkeep.

import { onClick, toast, whileTyping } from "../lib/actions.js";
import { address } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { $, fill, h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { dayName, dayOf } from "../lib/time.js";
import { empty, followTabs, labelled, paged, show } from "../lib/views.js";
import { KINDS, fadingCurve, fadingWords } from "../parts/fading.js";
import { followErasure, forget } from "../parts/forgetting.js";
import { addMemory, memoryTags, openMemory } from "../parts/memory-detail.js";
import { showUpkeep } from "../parts/memory-upkeep.js";
import { naming, offerScopes, scope } from "../parts/scopes.js";
import { starMap } from "../parts/star-map.js";

const NOTHING = {
  active: t(
    "她还什么都不知道。聊着聊着，她就记住了。",
    "She knows nothing yet. It comes as you talk.",
  ),
  archived: t(
    "淡忘的和被取代的记忆会收在这里，随时能恢复。",
    "Faded and superseded memories rest here, and can be restored.",
  ),
};

const open = (id) => openMemory(id, changed);

function card(memory) {
  const foot = h(
    "span.foot",
    h("span.note", `${fadingWords(memory)} · ${dayName(dayOf(memory.validFrom))}`),
    fadingCurve(memory, 24),
  );
  const face = h(
    "button.memory",
    { onclick: () => open(memory.id) },
    h("span.row", memoryTags(memory)),
    h("span.sentence", memory.text),
    foot,
  );
  return h("li", { "data-kind": memory.kind }, face);
}

function shelf(state) {
  const panel = $(`[data-tab=${state}]`);
  const [search, kind] = [$("input", panel), $("select", panel)];
  fill(
    kind,
    Object.entries({ "": t("所有种类", "All kinds"), ...KINDS }).map(([value, label]) =>
      h("option", { value }, label),
    ),
  );
  function load() {
    const query = { scope, state, q: search.value.trim(), kind: kind.value };
    const nothing = empty(
      query.q || query.kind
        ? t("没有找到。换个说法试试？", "Nothing found. Try other words?")
        : NOTHING[state],
    );
    return show($(".found", panel), () =>
      paged("/memories", query, card, nothing, h("ul.memories")),
    );
  }
  whileTyping(search, load);
  kind.addEventListener("change", load);
  return load;
}

const loadStars = starMap($(".sky"), open);
const openers = {
  active: shelf("active"),
  archived: shelf("archived"),
  stars: () => loadStars().catch((error) => toast(error.message, "bad")),
  upkeep: showUpkeep,
};

function changed(plan) {
  if (plan) followErasure($("#erasure"), plan, changed);
  (openers[location.hash.slice(1)] ?? openers.active)();
}

async function forgetWords() {
  const words = h("input", { required: true, pattern: ".*\\S.*", autocomplete: "off" });
  const isAsked = await ask({
    title: await naming(t("要她忘掉什么？", "What should she forget?")),
    content: labelled(t("一个名字或几个字", "A name or a few words"), words),
    verb: t("先找出来看看", "Find it first"),
    work: () => {},
  });
  if (isAsked)
    changed(await forget(t("忘掉这些？", "Forget these?"), { scope, query: words.value }));
}

onClick($("#forget"), forgetWords);
onClick($("#add"), async () => (await addMemory()) && changed());
followTabs(openers);
offerScopes();
naming($("#merges-title").textContent).then((title) => fill($("#merges-title"), title));
followErasure($("#erasure"));
const linked = new URLSearchParams(location.search).get("open");
const itsScope = linked?.replace(/:[^:]*$/, "");
if (itsScope === scope) open(linked);
else if (linked) location.replace(address(location.pathname, { scope: itsScope, open: linked }));
