/** Saving and opening files, and what the browser keeps between pages. */

import { make, typed } from "./dom.js";

/** @param {string} stem @param {object} data */
export function download(stem, data) {
  const now = new Date(Date.now() - 60000 * new Date().getTimezoneOffset());
  const stamp = now.toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "");
  const file = new Blob([`${JSON.stringify(data, null, 1)}\n`], { type: "application/json" });
  const href = URL.createObjectURL(file);
  make("a", { href, download: `${stem}-${stamp}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {object} record */
export const saveGame = (record) => download("curling-game", record);

/** Let the player pick a file. It never resolves if they pick none. @returns {Promise<File>} */
export function pickFile() {
  const input = typed("file", HTMLInputElement);
  input.value = "";
  return new Promise((resolve) => {
    input.onchange = () => input.files?.[0] && resolve(input.files[0]);
    input.click();
  });
}

/** Storage that a browser may refuse, in which case nothing is kept. @param {() => Storage} storage */
function shelf(storage) {
  return {
    /** @param {string} key @returns {any} */
    get(key) {
      try {
        return JSON.parse(storage().getItem(`curling:${key}`) ?? "null");
      } catch {
        return null;
      }
    },
    /** @param {string} key @param {unknown} value Null forgets it. */
    set(key, value) {
      try {
        if (value === null) storage().removeItem(`curling:${key}`);
        else storage().setItem(`curling:${key}`, JSON.stringify(value));
      } catch {
        // The page works without it.
      }
    },
  };
}

export const thisTab = shelf(() => sessionStorage);
export const thisBrowser = shelf(() => localStorage);

/** Keep a record for the page at "?replay", which starts it afresh. @param {import("./watch.js").KeptReplay} kept */
export function keepReplay(kept) {
  thisTab.set("replay", kept);
  thisTab.set("place-in-replay", null);
}
