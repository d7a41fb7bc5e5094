// What she remembers: as cards, as stars, in the archive, and its upkeep.

import { button, onClick, pause, toast, whileTyping } from "../lib/actions.js";
import { get, post } from "../lib/api.js";
import { $, fill, h } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { dayName, dayOf } from "../lib/time.js";
import { empty, followTabs, paged, show } from "../lib/views.js";
import { KINDS, fadingCurve, fadingWords } from "../parts/fading.js";
import { addMemory, memoryTags, openMemory } from "../parts/memory-detail.js";
import { showUpkeep } from "../parts/memory-upkeep.js";
import { offerScopes, scope } from "../parts/scopes.js";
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

/** After a delete: say how far it has got, and where the text may still be. */
async function followErasure(justDeleted) {
  const { state, reason } = await get("/memories/erasure");
  const say = (...content) => fill($("#erasure"), h("div.callout.row", content));
  if (state === "erasing") {
    say(t("正在从聊天记录和磁盘上清除…", "Erasing it from the journal and the disk…"));
    return pause(1).then(() => followErasure(justDeleted));
  }
  if (state === "refused") {
    const retry = button(
      t("再试一次", "Try again"),
      () => post("/memories/erasure").then(() => followErasure(true)),
      "quiet",
    );
    return say(
      h(
        "span.grow",
        t(
          `已经删掉了，但 Redis 不肯重写它的文件，磁盘上可能还有（${reason}）。`,
          `It is deleted, but Redis refused to rewrite its files (${reason}).`,
        ),
      ),
      retry,
    );
  }
  if (!justDeleted) return fill($("#erasure"));
  say(
    h(
      "span.grow",
      t(
        "已经清除干净。以前的备份、导出的文件和 DSH 的会话记录里还会有。",
        "It is gone. Earlier backups, exports and DSH's session log still hold it.",
      ),
    ),
    h("a", { href: "/home/status#data" }, t("去替换旧备份", "Replace the backups")),
  );
}

const loadStars = starMap($(".sky"), open);
const openers = {
  active: shelf("active"),
  archived: shelf("archived"),
  stars: () => loadStars().catch((error) => toast(error.message, "bad")),
  upkeep: showUpkeep,
};

function changed(how) {
  if (how === "deleted") followErasure(true);
  (openers[location.hash.slice(1)] ?? openers.active)();
}

onClick($("#add"), async () => (await addMemory()) && changed());
followTabs(openers);
offerScopes();
followErasure(false);
const linked = new URLSearchParams(location.search).get("open");
if (linked) open(linked);
