// Clusters in plain words. A standing is a status as the screen names and colours it.

import {h} from "./dom.js";
import {DAY} from "./time.js";

export const COLOURS = {
  urgent: "Probably a wildfire that is not on record, or one that has broken out",
  check: "Worth a look: it may be a new wildfire",
  growing: "A recorded fire that is growing fast or has rekindled",
  known: "A known or confirmed fire",
  burn: "A listed burn, within its plan",
  quiet: "Unlikely, dismissed or not ours",
};

const STANDINGS = {
  returned: ["Grew after dismissal", "urgent"],
  escaped: ["Burn outgrew its plan", "urgent"],
  running: ["Known fire, growing fast", "growing"],
  rekindled: ["May have rekindled", "growing"],
  prescribed: ["Listed burn", "burn"],
  known: ["Known fire", "known"],
  confirmed: ["Confirmed by an analyst", "known"],
};
// Heat that has lasted longer is still on no record, but it is not new.
const NEW_FOR = 2 * DAY;

function labelAndColour({status, tier, reason, needs_review: isQueued, first_seen: first, last_seen: last}) {
  const fire = Date.parse(last) - Date.parse(first) > NEW_FOR ? "fire, not on record" : "new fire";
  if (status === "new" && tier === "high") return [`Likely ${fire}`, "urgent"];
  if (status === "new" && tier === "review") return [`Possible ${fire}`, "check"];
  if (status === "new") return isQueued ? ["Unlikely, but growing fast", "check"] : ["Unlikely to be a wildfire", "quiet"];
  if (status === "dismissed") return [`Dismissed: ${reason}`, "quiet"];
  if (reason === "not ours") return ["Not ours", "quiet"];
  if (isQueued && ["known", "confirmed", "running"].includes(status)) {
    return status === "confirmed" ? ["Confirmed, growing fast", "growing"] : STANDINGS.running;
  }
  return STANDINGS[status];
}

export function standing(cluster) {
  const [label, colour] = labelAndColour(cluster);
  return {label, colour};
}

export const badge = cluster => h(`span.standing.${standing(cluster).colour}`, {}, standing(cluster).label);

export const figure = amount => amount == null ? "" : Math.round(amount).toLocaleString("en-US");

// A model is never certain.
export const percent = chance => `${Math.min(Math.round(100 * chance), 99)}%`;

export const counted = (number, thing) => `${figure(number)} ${thing}${number === 1 ? "" : "s"}`;

export const sentence = words => words.charAt(0).toUpperCase() + words.slice(1);

export const place = ({place: named, latitude, longitude, state, is_abroad: isAbroad}) => sentence(
  named ?? [latitude.toFixed(3), longitude.toFixed(3), isAbroad ? "outside the US" : state].filter(Boolean).join(", "),
);

// The census misses scattered homes, so none counted is not nobody.
export const fewOr = count => count === 0 ? "few" : figure(count);
