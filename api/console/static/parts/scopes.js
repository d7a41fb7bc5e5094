// Whose confidences a page shows. The choice lives in the address.

import { get } from "../lib/api.js";
import { $, fill, h } from "../lib/dom.js";
import { dotted, t } from "../lib/language.js";
import { channelName } from "./message.js";

export const OWNER = "person:owner";
export const scope = new URLSearchParams(location.search).get("scope") ?? OWNER;

/** A scope or a chat, in words. */
export function placeName(place) {
  const whole = place.split(":").at(-1);
  const id = whole.length > 20 ? `${whole.slice(0, 6)}…` : whole;
  if (place === OWNER) return t("你", "You");
  if (place.includes("group:")) return t(`群 ${id}`, `Group ${id}`);
  if (place.includes("bili")) return t(`B 站 ${id}`, `Bilibili ${id}`);
  const channel = channelName(place.replace(/^person:/, "").split(":")[0]);
  return /^person:|:private:/.test(place) ? `${channel} ${id}` : channel;
}

/** Everyone she has talked with or knows of, as pairs of a scope and its name. */
export async function knownScopes() {
  const [talked, known] = await Promise.all(
    ["/scopes", "/memories/scopes"].map((path) => get(path, { limit: 1000 })),
  );
  const nicknames = new Map(
    [{ scope: OWNER }, { scope }, ...known.items, ...talked.items].map((one) => [
      one.scope,
      one.name,
    ]),
  );
  return [...nicknames].map(([one, nickname]) => [
    one,
    one === OWNER ? t("和你", "With you") : dotted(nickname?.slice(0, 12), placeName(one)),
  ]);
}

/** `words`, followed by whose they are, unless she knows nobody but the owner. */
export async function naming(words, whose = scope) {
  const names = new Map(await knownScopes());
  const isAlone = names.size < 2 && whose === OWNER;
  return dotted(words, !isAlone && (names.get(whose) ?? placeName(whose)));
}

export async function offerScopes() {
  if (scope !== OWNER)
    for (const link of document.querySelectorAll(".menu [data-scoped]"))
      link.search = new URLSearchParams({ scope });
  const [picker, scopes] = [$("#scope"), await knownScopes()];
  fill(
    picker,
    scopes.map(([value, name]) => h("option", { value, selected: value === scope }, name)),
  );
  picker.hidden = scopes.length < 2;
  picker.addEventListener(
    "change",
    () => (location.search = new URLSearchParams({ scope: picker.value })),
  );
}
