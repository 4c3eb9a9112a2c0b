// What lies under a click on the map. Clusters that overlap are all offered.

import * as address from "./address.js";
import {h} from "./dom.js";
import {original} from "./tiles.js";
import {clockTime} from "./time.js";
import {badge, figure, place} from "./words.js";

const MOST_OFFERED = 8;
const when = seconds => clockTime(1000 * seconds);
const pixel = ({sensor, seen, mw}) => `${sensor === "ABI" ? "GOES" : sensor} pixel, last hot ${when(seen)}${mw == null ? "" : `, up to ${figure(mw)} MW`}`;
const record = kind => ({name, is_burn: isBurn, acres, discovered, is_contained: isContained}) => [
  `${isBurn ? "Listed burn" : kind}: ${name}`, acres != null && `${figure(acres)} acres`, discovered && `from ${when(discovered)}`,
  isContained && "contained",
].filter(Boolean).join(", ");

export const DESCRIBED = {
  "VIIRS-pixels": pixel, "ABI-pixels": pixel, "MODIS-pixels": pixel,
  "records-incidents": record("Reported wildfire"),
  "records-perimeters": record("Official perimeter"),
  "outlines-burnt": ({acres, seen}) => `Outline of ${figure(acres)} acres, as of ${when(seen)}`,
  warnings: ({name}) => name ?? "Red flag warning",
  lands: ({name}) => `Land: ${name}`,
};

export function choiceOf(rows, onChosen) {
  const choose = row => () => {
    onChosen();
    address.go({cluster: row.cluster_id});
  };
  return h("div.offered", {},
    rows.slice(0, MOST_OFFERED).map(row => h("button", {onclick: choose(row)}, row.needs_review && `${row.rank}. `, badge(row), h("small", {}, place(row)))),
    rows.length > MOST_OFFERED && h("p.hint", {}, `Zoom in for ${rows.length - MOST_OFFERED} more.`));
}

// The topmost feature of each layer.
export const description = features => h("div", {}, Object.entries(DESCRIBED).map(([layer, words]) => {
  const feature = features.find(each => original(each.layer.id) === layer);
  return feature && h("p", {}, words(feature.properties));
}));
