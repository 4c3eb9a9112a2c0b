// The screen's "now", and times in words.

import {h} from "./dom.js";

export const MINUTE = 60e3, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
let ahead = 0, simulated = null, past = null;

// The server's clock counts, because the browser's may be wrong.
export const setClock = serverTime => ahead = Date.parse(serverTime) - Date.now();

// A simulation has a present of its own. Either may be null.
export function setMoments(simulatedPresent, momentShown) {
  [simulated, past] = [simulatedPresent, momentShown].map(moment => moment ? Date.parse(moment) : null);
}

const present = () => simulated ?? Date.now() + ahead;
export const now = () => past ?? present();

export function span(ms) {
  if (ms < HOUR) return `${Math.max(0, Math.floor(ms / MINUTE))} min`;
  if (ms < 2 * DAY) return `${(ms / HOUR).toFixed(ms < 10 * HOUR ? 1 : 0)} h`;
  return `${Math.floor(ms / DAY)} days`;
}

const ageOf = ({dateTime, dataset}) => span((dataset.age === "present" ? present() : now()) - Date.parse(dateTime));

// From the moment that is shown or, for a source, always from the present. tick() keeps it current.
export function age(moment, from = "shown") {
  const element = h("time", {datetime: moment, "data-age": from});
  element.textContent = ageOf(element);
  return element;
}

export function tick() {
  for (const element of document.querySelectorAll("[data-age]")) {
    if (element.textContent !== ageOf(element)) element.textContent = ageOf(element);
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
