// The hand-over: what is open, what is in hand and what the shift did. It is made to be printed.

import * as address from "./address.js";
import {areaInWords} from "./area.js";
import {button, h, table} from "./dom.js";
import {ask} from "./source.js";
import {clockTime, HOUR, now} from "./time.js";
import {badge, counted, fewOr, figure, place, sentence} from "./words.js";

const HOURS = [4, 8, 12, 24, 48];
const linked = (row, words) => h("a", {href: address.link({view: null, map: null, cluster: row.cluster_id})}, words);

export async function handover({queue, pulse}) {
  const hours = HOURS.find(each => `${each}` === address.get("hours")) ?? 12;
  const until = now(), since = until - hours * HOUR, query = address.only(address.AREA);
  query.set("since", new Date(since).toISOString());
  const {events, is_cut: isCut} = await ask("log", {query});
  const queued = new Set(events.filter(({event}) => event === "queued").map(row => row.cluster_id));
  const acts = events.filter(({event}) => event !== "queued"), count = kind => acts.filter(({event}) => event === kind).length;
  const open = queue.clusters.filter(row => row.needs_review);
  const inHand = queue.clusters.filter(row => !row.needs_review && row.handled && row.status !== "dismissed" && row.reason !== "not ours");
  const clusters = (caption, rows, ifNone) => [h("h3", {}, `${caption} (${rows.length})`), rows.length ? table(caption, [
    ["Rank", row => row.needs_review && row.rank, "figure"],
    ["Where", row => [linked(row, place(row)), row.recorded_as && ` (${row.recorded_as})`], "wide"],
    ["Standing", row => [badge(row), queued.has(row.cluster_id) && h("small", {}, " queued this shift")]],
    ["Acres", row => figure(row.acres), "figure"],
    ["People in 5 km", row => fewOr(row.people_within_5km), "figure"],
    ["Last seen", row => clockTime(row.last_seen), "time"],
    ["Latest note", row => row.last_note],
  ], rows) : h("p", {}, ifNone)];
  const choose = ({target}) => address.go({hours: target.value});
  return [
    h("div.controls", {},
      h("label", {}, "Shift of ", h("select", {"data-key": "hours", onchange: choose},
        HOURS.map(each => h("option", {value: each, selected: each === hours}, `${each} hours`)))),
      button("Print", () => print(), "button.primary")),
    h("p", {}, `${clockTime(since)} to ${clockTime(until)}, ${areaInWords(queue)}. Prepared by ${pulse.visitor.name}.`),
    h("p.lead", {}, `${counted(queued.size, "cluster")} entered the queue${isCut ? " or more" : ""}. ${count("confirm")} confirmed, `,
      `${count("dismiss")} dismissed, ${counted(count("note"), "note")}, ${counted(count("alert"), "alert")}. ${open.length} still to review.`),
    h("h3", {}, "What the shift did"),
    acts.length ? table("What the shift did", [
      ["When", row => clockTime(row.at), "time"],
      ["What", row => [sentence(row.event), row.reason && `: ${row.reason}`]],
      ["Where", row => linked(row, sentence(row.place)), "wide"],
      ["By", row => row.reviewer],
      ["Note", row => row.note],
    ], acts) : h("p", {}, "No verdict, note or alert."),
    clusters("Confirmed or noted, and still hot", inHand, "None."),
    clusters("Still to review", open, "Nothing needs review."),
    h("p.hint", {}, "Satellite heat is a hint, never a confirmed fire."),
  ];
}
