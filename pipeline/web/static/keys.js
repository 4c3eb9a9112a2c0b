// Working by keyboard, and the help that lists the keys and the terms.

import * as address from "./address.js";
import {button, byId, h} from "./dom.js";
import {tickRow} from "./list.js";

const TERMS = {
  Cluster: "The hot pixels of one burning thing, from any satellite. It is a hint: only people confirm a fire.",
  Rank: "The chance that a cluster is news, times how fast it grows, weighted for the people near it.",
  "Chance of wildfire": "The model's estimate, shown beside each cluster that no record explains.",
  "Hot square": "A patch of 375 m, about 35 acres, in which a satellite saw heat. A fire may fill only a corner of it.",
  Sources: "Each shows the age of its newest data. GOES scans every five minutes. Each VIIRS satellite (SNPP, NOAA-20, NOAA-21) passes twice a day.",
  "Not ours": "Takes a cluster off the queue and the dispatch plan for the whole team, without saying that it is no wildfire.",
};

const control = (within, key) => document.querySelector(`${within} [data-key="${key}"]`);
const action = key => control("#several:not([hidden])", key) ?? control("#entry:not([hidden])", key);

export function startKeys(step) {
  const focusedRow = () => Number(document.activeElement.closest("[data-cluster]")?.dataset.cluster ?? address.get("cluster"));
  const keys = {
    j: ["The next cluster", () => step(1)],
    k: ["The one before", () => step(-1)],
    x: ["Tick it, to act on several", () => tickRow(focusedRow())],
    c: ["Confirm, after Enter", () => action("Confirm")?.focus()],
    o: ["Not ours, after Enter", () => action("Not ours")?.focus()],
    d: ["Dismiss", () => action("Dismiss…")?.click()],
    n: ["Write a note", () => action("Note…")?.click()],
    u: ["Undo, after Enter", () => (control("#toast", "Undo") ?? action("Undo verdict"))?.focus()],
    "/": ["Search", () => {
      if (!byId("search").checkVisibility()) address.go({cluster: null, view: null});
      byId("search").focus();
    }],
    Escape: ["Close the entry", () => address.get("cluster") && byId("close-entry").click()],
    "?": ["This help", () => byId("help").showModal()],
  };
  addEventListener("keydown", event => {
    const isTyping = event.target.matches("textarea, select, input:not([type=checkbox], [type=range])");
    const isBusy = isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
    if (isBusy || byId("desk").hidden || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key][1]();
  });
  const terms = pairs => h("dl", {}, pairs.map(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)]));
  byId("help").append(
    h("div.controls", {}, h("h2", {id: "help-title"}, "Terms and keys"), button("Close", () => byId("help").close())),
    terms(Object.entries(TERMS)),
    terms(Object.entries(keys).map(([key, [meaning]]) => [h("kbd", {}, key), meaning])),
  );
  byId("open-help").onclick = () => byId("help").showModal();
}
