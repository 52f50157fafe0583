/** House rules, as they travel in the page's address. */

const NAMES = ["ends", "stones_per_team", "free_guard_zone", "extra_ends", "hog_rule"];

/** The rules that are set in an address or a form. The server checks them. @param {URLSearchParams | FormData} source */
export function rulesIn(source) {
  return Object.fromEntries(NAMES.filter((name) => source.get(name)).map((name) => [name, `${source.get(name)}`]));
}
