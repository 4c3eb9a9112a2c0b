// The slider over the last three days, and a box for any earlier moment.

import * as address from "./address.js";
import {byId} from "./dom.js";
import {clockTime, DAY, MINUTE} from "./time.js";

const SPAN = 3 * DAY, PAUSE_MS = 200;
const slider = byId("slider"), box = byId("moment");
let timer;

const inLocalTime = ms => new Date(ms - MINUTE * new Date(ms).getTimezoneOffset()).toISOString().slice(0, 16);

function goTo(ms) {
  timer = null;
  address.go({as_of: ms && new Date(ms).toISOString().replace(".000", "")}, {replace: Boolean(address.get("as_of"))});
}

function label(ms) {
  if (document.activeElement !== box) box.value = inLocalTime(ms);
  slider.setAttribute("aria-valuetext", clockTime(ms));
}

slider.oninput = () => {
  const ms = 1000 * slider.value, isEnd = slider.value === slider.max;
  label(ms);
  clearTimeout(timer);
  timer = setTimeout(() => goTo(isEnd ? null : ms), PAUSE_MS);
};
box.onchange = () => box.value && box.validity.valid && goTo(new Date(box.value).getTime());
byId("go-live").onclick = () => goTo(null);

export function showTimeline({clock, record_from: recordFrom}) {
  byId("timeline").hidden = !clock || !recordFrom;
  if (byId("timeline").hidden || timer) return;
  const moment = Date.parse(address.get("as_of")), first = Date.parse(recordFrom), last = Date.parse(clock);
  const steps = ms => slider.step * Math.ceil(ms / 1000 / slider.step);
  // An older moment takes the slider with it.
  const end = moment < last - SPAN ? Math.min(moment + SPAN / 2, last) : last;
  Object.assign(slider, {min: steps(Math.max(first, end - SPAN)), max: steps(end) + Number(slider.step)});
  slider.value = moment ? steps(moment) : slider.max;
  box.min = inLocalTime(first + MINUTE);
  label(moment || last);
  byId("go-live").disabled = !moment;
}
