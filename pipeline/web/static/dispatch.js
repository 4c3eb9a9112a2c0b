// The dispatch plan, for the responses at hand.

import * as address from "./address.js";
import {areaInWords} from "./area.js";
import {h, table} from "./dom.js";
import {ask} from "./source.js";
import {counted, fewOr, figure, percent, place, sentence} from "./words.js";

const SIZES = ["large", "medium", "small"];
const dollars = amount => `$${figure(amount)}`;

export async function dispatch({queue}) {
  const submit = event => {
    event.preventDefault();
    address.go({people_weight: null, ...Object.fromEntries(new FormData(event.target))});
  };
  const form = h("form.controls", {onsubmit: submit},
    SIZES.map(size => h("label", {}, `${sentence(size)} responses `,
      h("input", {type: "number", name: size, min: 0, max: 10000, value: address.get(size) ?? 0, required: true, "data-key": size}))),
    h("label", {}, h("input", {type: "checkbox", name: "people_weight", value: 1, checked: Number(address.get("people_weight")) > 0}),
      " Count the people at risk"),
    h("button.primary", {"data-key": "plan"}, "Plan"));
  const about = h("p", {}, `Where the responses that you have would save the most. Area: ${areaInWords(queue)}. `,
    "It goes by each fire's forecast size in the next 24 hours. The dollars are simulated, and it knows nothing of what has been sent already.");
  if (!SIZES.some(size => Number(address.get(size)))) return [about, form, h("p.hint", {}, "Say how many of each you have.")];
  const found = await ask("dispatch", {query: address.only([...address.AREA, ...SIZES, "people_weight"])}).catch(failure => failure);
  if (found instanceof Error) return [about, form, h("p.error", {}, found.message)];
  return [
    about, form,
    h("p.lead", {}, `${counted(found.responses, "response")} for ${counted(found.candidates, "fire")} cut the simulated cost from `,
      `${dollars(found.cost_without)} to ${dollars(found.cost_without - found.saving)}, under the cost matrix “${found.matrix}”.`),
    found.left_out > 0 && h("p.filtered", {}, `Left out: ${counted(found.left_out, "cluster")} in the queue with no forecast yet, which takes a VIIRS pass.`),
    found.plan.length > 0 && table("The plan", [
      ["Send", row => h("b", {}, sentence(row.response))],
      ["Where", row => h("a", {href: address.link({view: null, map: null, cluster: row.cluster_id})}, place(row)), "wide"],
      ["Chance of growing large", row => percent(row.p_large), "figure"],
      ["Acres", row => figure(row.acres), "figure"],
      ["People in 5 km", row => fewOr(row.people_within_5km), "figure"],
      ["Simulated saving", row => dollars(row.simulated_saving), "figure"],
    ], found.plan),
  ];
}
