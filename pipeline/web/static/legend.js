// The map's key, which also turns its layers on and off.

import {byId, h, redraw, remembered} from "./dom.js";
import {snapshot} from "./source.js";
import {AGES_H} from "./style.js";
import {clockTime} from "./time.js";
import {COLOURS} from "./words.js";

const GROUPS = {
  VIIRS: [["dot", "VIIRS pixel: 375 m, a few passes a day"]],
  ABI: [["ring", "GOES pixel: 2 km or more, every 5 minutes"]],
  MODIS: [["small-ring", "MODIS pixel: 1 km, not scored"]],
  outlines: [["burnt", "Outline from VIIRS; thin lines are earlier half-days"], ["front", "Active front"]],
  records: [["perimeter", "Official perimeter"], ["incident", "Reported wildfire"], ["listed-burn", "Listed burn"]],
  warnings: [["warning", "Red flag warning"]],
  lands: [["public-land", "Managed land, mostly federal"]],
  places: [["road", "Main roads, towns and counties"]],
};
const BASES = {"": "Plain: works offline", imagery: "Imagery, from USGS online", topography: "Topography, from USGS online"};

export const choices = {hidden: [], base: "", ...!snapshot && remembered("layers")};

export const isShown = group => group in BASES ? group === choices.base : !choices.hidden.includes(group);

// Ages count back from now or, if that is given, from an earlier moment.
export function showLegend(agesFrom, onChange) {
  const choose = changes => {
    remembered("layers", Object.assign(choices, changes));
    onChange();
  };
  const toggle = group => ({target}) => choose({hidden: [...choices.hidden.filter(each => each !== group), ...target.checked ? [] : [group]]});
  const swatch = (shape, tone) => h(`span.swatch.${shape}`, {style: tone ? {"--tone": `var(--${tone})`} : {}});
  const ages = [`under ${AGES_H[0]} h`, ...AGES_H.map((hours, n) => `${hours}–${AGES_H[n + 1] ?? 48} h`)];
  redraw(byId("legend").lastChild, agesFrom, () => [
    h("h2", {}, "Clusters"),
    h("p.hint", {}, "Pins are in the list, with their rank in the queue. Dots are not."),
    Object.entries(COLOURS).map(([tone, meaning]) => h("p", {}, swatch("pin", tone), meaning)),
    h("h2", {}, agesFrom ? `Age of heat on ${clockTime(agesFrom)}` : "Age of heat"),
    h("p.ages", {}, ages.map((words, n) => h("span", {style: {"--tone": `var(--age-${n})`}}, words))),
    h("h2", {}, "Layers"),
    Object.entries(GROUPS).map(([group, keys]) => h("label", {},
      h("input", {type: "checkbox", checked: isShown(group), "data-key": group, onchange: toggle(group)}),
      h("span", {}, keys.map(([shape, meaning]) => h("span.key", {}, swatch(shape), meaning))))),
    !snapshot && h("fieldset", {}, h("legend", {}, "Background"), Object.entries(BASES).map(([base, words]) => h("label", {},
      h("input", {type: "radio", name: "base", checked: base === choices.base, "data-key": `base ${base}`, onchange: () => choose({base})}), words))),
  ]);
}
