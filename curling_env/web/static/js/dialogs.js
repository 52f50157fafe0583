/** The page's dialogs. However one is closed, what is behind it still works. */

import { byId, guarded, make, typed } from "./dom.js";

/** @typedef {[label: string, action: () => unknown]} Choice */

/** @type {Choice} */
export const TRY_AGAIN = ["Try again", () => location.reload()];

/** @param {string} id */
export const dialog = (id) => typed(id, HTMLDialogElement);

/** A dialog gives the focus back as it closes, and Space should then throw, not reopen it. @param {string} id */
export function openDialog(id) {
  if (dialog(id).open) return;
  byId("sheet").focus({ preventScroll: true });
  dialog(id).showModal();
}

export function setUpDialogs() {
  for (const button of document.querySelectorAll("[data-help]")) {
    button.addEventListener("click", () => openDialog("help"));
  }
  // Nothing behind this one works, and browsers let a second Esc through whatever they are told.
  dialog("trouble").oncancel = (event) => event.preventDefault();
  dialog("trouble").onclose = () => openDialog("trouble");
}

/** Say why the screen cannot go on, and offer ways forward. @param {string} text @param {Choice[]} choices */
export function trouble(text, ...choices) {
  const buttons = choices.map(([label, action], index) => {
    const button = make("button", { type: "button", class: index ? "" : "primary" }, label);
    button.onclick = guarded(action);
    return button;
  });
  byId("trouble-text").textContent = text;
  byId("trouble-choices").replaceChildren(...buttons, make("a", { class: "button", href: "./" }, "Back to the menu"));
  for (const open of document.querySelectorAll("dialog")) if (open.id !== "trouble") open.close();
  openDialog("trouble");
}
