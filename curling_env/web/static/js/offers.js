/** Lists of agents to choose from. */

import { make } from "./dom.js";

/** @import { Offer } from "./types.js" */

/**
 * Fill a list. An agent that was chosen stays chosen, with a mark if it is no longer on offer.
 * @param {HTMLSelectElement} select @param {Offer[]} offers @param {string} first Chosen at the start.
 */
export function listOffers(select, offers, first) {
  const chosen = select.selectedOptions[0];
  const option = (/** @type {string} */ id, /** @type {string} */ name) => make("option", { value: id, "data-name": name }, name);
  select.replaceChildren(...offers.map(({ id, name }) => option(id, name)));
  if (chosen && !offers.some(({ id }) => id === chosen.value)) {
    select.append(Object.assign(chosen, { textContent: `${chosen.dataset.name} (not these rules)` }));
    chosen.dataset.refuses = "true";
  }
  select.value = chosen?.value ?? (offers.find(({ id }) => id === first) ?? offers[0]).id;
}

/** A sentence, if the chosen agent cannot play. @param {HTMLSelectElement} select */
export function refusalOf(select) {
  const { name, refuses } = select.selectedOptions[0]?.dataset ?? {};
  return refuses ? `${name} cannot play under these rules.` : "";
}
