// The screen's "now", and times in words.

import {h} from "./dom.js";

export const MINUTE = 60e3, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
let ahead = 0, held = null;

// The server's clock counts, because the browser's may be wrong. A past moment or a simulation holds it still.
export function setNow(serverTime, heldAt) {
  if (serverTime) ahead = Date.parse(serverTime) - Date.now();
  held = heldAt ? Date.parse(heldAt) : null;
}

export const now = () => held ?? Date.now() + ahead;

export function span(ms) {
  if (ms < HOUR) return `${Math.max(0, Math.floor(ms / MINUTE))} min`;
  if (ms < 2 * DAY) return `${(ms / HOUR).toFixed(ms < 10 * HOUR ? 1 : 0)} h`;
  return `${Math.floor(ms / DAY)} days`;
}

// tick() keeps it current.
export const age = moment => h("time", {datetime: moment, "data-age": true}, span(now() - Date.parse(moment)));

export function tick() {
  for (const element of document.querySelectorAll("[data-age]")) {
    const words = span(now() - Date.parse(element.dateTime));
    if (element.textContent !== words) element.textContent = words;
  }
}

// In a fire's zone if one is given, and otherwise in the reader's.
export function clockTime(moment, timeZone, parts = {}) {
  const isThisYear = new Date(moment).getFullYear() === new Date(now()).getFullYear();
  return new Date(moment).toLocaleString("en-US", {
    year: isThisYear ? undefined : "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit",
    hourCycle: "h23", timeZoneName: "short", timeZone: timeZone ?? undefined, ...parts,
  });
}
