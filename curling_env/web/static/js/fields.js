/** The forms of rules and scores, whose mistakes are told in the words of their own labels. */

/** @param {HTMLFormElement} form @param {string} name */
export const fieldOf = (form, name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** @param {HTMLInputElement} field */
export const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);

/** Set a form's fields by their names. @param {HTMLFormElement} form @param {Record<string, unknown>} values */
export function fill(form, values) {
  for (const [name, value] of Object.entries(values)) {
    const field = fieldOf(form, name);
    if (field?.type === "checkbox") field.checked = Boolean(value);
    else if (field) field.value = `${value}`;
  }
}

/** The first field that is wrong and a sentence that says why, if one is. @param {HTMLFormElement} form */
export function mistakeIn(form) {
  const field = [...form.querySelectorAll("input")].find(({ validity }) => !validity.valid);
  if (field) return { field, text: `${field.labels?.[0].textContent?.trim()} must be a whole number from ${field.min} to ${field.max}.` };
  const zone = fieldOf(form, "free_guard_zone");
  if (!fieldOf(form, "no_tick").checked || Number(zone.value || zone.placeholder)) return null;
  return { field: zone, text: "The no-tick rule needs at least one free guard throw." };
}
