// The area that the list is narrowed to, said plainly.

import * as address from "./address.js";
import {button, byId, h, redraw} from "./dom.js";
import {snapshot} from "./source.js";
import {counted} from "./words.js";

const EVERYWHERE = Object.fromEntries(address.AREA.map(name => [name, null]));
const RADII_KM = [10, 25, 50, 100, 200];

export function areaInWords(queue) {
  const names = queue.area?.names.map(name => name === "That box" ? "a view of the map" : name);
  if (!names?.length) return "everywhere";
  return `${address.get("near") ? `within ${radius()} km of ` : ""}${names.join("; ")}`;
}

const radius = () => Number(address.get("radius_km") ?? 25);

// States or counties add up. Any other choice starts afresh.
export function narrowTo(kind, value) {
  const kept = ["state", "county"].includes(kind) ? address.getAll(kind).filter(each => each !== value) : [];
  address.go({...EVERYWHERE, [kind]: [...kept, value], cluster: null});
}

const queuedAbroad = queue => queue.clusters.filter(row => row.needs_review && row.is_abroad).length;

export function showArea(queue, refusal) {
  const {names, without_data: withoutData} = queue.area ?? {};
  const facts = [names, withoutData, queue.everywhere - queue.clusters.length, queuedAbroad(queue), radius(), refusal];
  redraw(byId("area"), facts, () => refusal ? h("div.filtered", {}, h("p.error", {}, refusal), clearButton()) : notice(queue));
}

function notice(queue) {
  const abroad = queuedAbroad(queue);
  if (!queue.area?.names.length) {
    return abroad > 0 && !snapshot && h("p.abroad", {}, `${abroad} to review ${abroad === 1 ? "is" : "are"} outside the US. `,
      button("List only the US", () => address.go({in_us: "true"}), "button.link"));
  }
  const hidden = queue.everywhere - queue.clusters.length;
  const widen = ({target}) => address.go({radius_km: target.value});
  return h("div.filtered", {},
    h("p", {}, h("b", {}, `Filtered: ${areaInWords(queue)}.`),
      ` ${counted(hidden, "other cluster")} ${hidden === 1 ? "is" : "are"} hidden.`),
    queue.area.without_data.map(name => h("p.error", {}, `${name} lies outside the last month's data, so this says nothing of it.`)),
    address.get("near") && h("select", {"aria-label": "Radius", "data-key": "radius", onchange: widen},
      [...new Set([...RADII_KM, radius()])].map(km => h("option", {value: km, selected: km === radius()}, `${km} km`))),
    !snapshot && clearButton(),
  );
}

const clearButton = () => button("Show everywhere", () => address.go(EVERYWHERE), "button.link");
