/** Small helpers over the document. Text only ever enters it as text. */

/**
 * The element of an id, which must be of a type.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typed(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} #${id}.`);
  return found;
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {import("./types.js").Team} team */
export const stoneIcon = (team) => make("i", { class: `stone ${team}` });

/** Tell screen readers. @param {string} text */
export function announce(text) {
  const announcer = byId("announcer");
  announcer.append(make("p", {}, text));
  if (announcer.children.length > 6) announcer.firstElementChild?.remove();
}

let toastTimer = 0;

/** Show and announce a passing message. @param {string} text */
export function toast(text) {
  const element = byId("toast");
  element.textContent = text;
  element.hidden = false;
  announce(text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 2500 + 45 * text.length);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * A handler whose failure is shown as a passing message.
 * @template {unknown[]} A
 * @param {(...args: A) => unknown} action
 * @returns {(...args: A) => Promise<void>}
 */
export function guarded(action) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      toast(messageOf(error));
    }
  };
}

/**
 * Show a button and give it an action. After a click with a pointer the keys go back to the sheet.
 * @param {string} id
 * @param {() => unknown} action
 * @param {boolean} shown
 */
export function offer(id, action, shown = true) {
  const button = byId(id);
  button.hidden = !shown;
  button.onclick = (event) => {
    if (event.detail) byId("sheet").focus({ preventScroll: true });
    return guarded(action)();
  };
}

/** Whether a key press belongs to a field, a button or a dialog. @param {KeyboardEvent} event */
export function isTaken(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return true;
  if (document.querySelector("dialog[open]")) return true;
  if (event.target instanceof HTMLInputElement && event.target.type === "range") return event.key !== " ";
  const pressed = { " ": ", button, summary", Enter: ", button, summary, a" }[event.key] ?? "";
  const owners = `input, select${pressed}`;
  return event.target instanceof Element && event.target.matches(owners);
}

export const prefersStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** @param {number} seconds @returns {Promise<void>} */
export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** Wait until the tab is in view. */
export async function visible() {
  while (document.hidden) {
    await new Promise((resolve) => {
      document.addEventListener("visibilitychange", resolve, { once: true });
    });
  }
}
