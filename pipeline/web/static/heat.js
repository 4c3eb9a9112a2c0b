// The chart of a cluster's heat over time.

import {h, svg} from "./dom.js";
import {clockTime, HOUR} from "./time.js";
import {figure} from "./words.js";

const WIDTH = 380, HEIGHT = 132, LEFT = 46, RIGHT = 10, TOP = 10, BOTTOM = 22;

function roundedUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 4, 6, 8, 10].find(step => step * unit >= value);
}

export function heatChart(looks, timeZone) {
  if (!looks.length) return null;
  const times = looks.map(look => Date.parse(look.at)), peak = Math.max(...looks.map(look => look.mw));
  const until = times.at(-1), since = Math.min(times[0], until - HOUR), top = roundedUp(Math.max(peak, 2));
  const x = time => LEFT + 6 + (WIDTH - LEFT - RIGHT - 6) * (time - since) / (until - since);
  const y = mw => HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * mw / top;
  const mark = ({at, sensor, mw}) => svg("circle", {class: sensor, cx: x(Date.parse(at)), cy: y(mw), r: sensor === "ABI" ? 2 : 4.5},
    svg("title", {}, `${figure(mw)} MW, ${clockTime(at, timeZone)}`));
  const sensors = [["ABI", "GOES, every 5 minutes"], ["VIIRS", "VIIRS, each pass"]]
    .filter(([sensor]) => looks.some(look => look.sensor === sensor));
  const label = `Heat peaked at ${figure(peak)} megawatts, and was ${figure(looks.at(-1).mw)} when last seen`;
  return h("figure", {},
    svg("svg", {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label},
      [0, top / 2, top].map(mw => [
        svg("path", {d: `M${LEFT} ${y(mw)}H${WIDTH - RIGHT}`}),
        svg("text", {x: LEFT - 5, y: y(mw) + 4, "text-anchor": "end"}, figure(mw)),
      ]),
      sensors.map(([sensor]) => looks.filter(look => look.sensor === sensor).map(mark)),
      svg("text", {x: LEFT, y: HEIGHT - 4}, clockTime(since, timeZone)),
      svg("text", {x: WIDTH - RIGHT, y: HEIGHT - 4, "text-anchor": "end"}, clockTime(until, timeZone)),
    ),
    h("figcaption", {}, "Megawatts radiated. ", sensors.map(([sensor, words]) => h(`span.mark.${sensor}`, {}, words))),
  );
}
