// How good the model is, and how much work the queue makes.

import {h, table} from "./dom.js";
import {ask} from "./source.js";
import {figure, sentence} from "./words.js";

const BASES = {in_sample: "on days it learnt from, which flatters it", out_of_fold: "on places held out of training"};
const share = value => value == null ? "" : `${Math.round(100 * value)}%`;
const bar = (value, words) => h("span.bar", {style: {"--share": value}}, words);

// Each part shows when it is ready, because some read years of data.
function part(name, title, meaning, draw) {
  const content = h("div", {}, h("p.hint", {}, "Working it out…"));
  ask(`quality/${name}`).then(
    found => found.length === 0 ? [h("p", {}, "There is nothing to count yet.")] : draw(found),
    failure => [h("p.error", {}, failure.message)],
  ).then(children => content.replaceChildren(...[children].flat(Infinity)));
  return h("section", {}, h("h3", {}, title), h("p.hint", {}, meaning), content);
}

function workload(days) {
  const most = Math.max(1, ...days.map(day => day.queued));
  return table("Workload", [
    ["Day, UTC", day => day.day, "time"],
    ["Entered the queue", day => bar(day.queued / most, figure(day.queued))],
    ["Verdicts", day => figure(day.verdicts), "figure"],
    ["Overrides", day => share(day.override_rate), "figure"],
    ["Minutes to confirm", day => figure(day.minutes_to_confirm), "figure"],
  ], days);
}

const ranks = bands => table("Ranks", [
  ["Rank", band => band.ranks, "time"], ["Were wildfires", band => bar(band.wildfire_share, share(band.wildfire_share))],
  ["Clusters", band => figure(band.clusters), "figure"],
], bands);

const months = rows => table("Months", [
  ["Month", row => row.first_day.slice(0, 7), "time"], ["F1", row => row.f1 != null && bar(row.f1, row.f1.toFixed(2))],
  ["Detections", row => figure(row.detections), "figure"], ["Judged", row => BASES[row.basis] ?? "on days it had not seen"],
], rows);

const card = ({learnt_from: learntFrom, scored, weak}) => [
  h("h4", {}, "Where it is weak"), h("ul", {}, weak.map(words => h("li", {}, words))),
  scored.map(test => [h("h4", {}, test.on), h("ul", {}, test.figures.map(({measure, value}) => h("li", {}, h("b", {}, value.toFixed(3)), ` ${measure}`)))]),
  h("h4", {}, "It learnt from"), h("ul", {}, learntFrom.map(words => h("li", {}, sentence(words)))),
];

export const quality = async () => [
  part("workload", "Workload", "An override confirms what the model called unlikely, or dismisses what it called likely. Minutes are the median from entering the queue.", workload),
  part("ranks", "Was the top of the queue right?", "Each day's last list against the official fire records, where those are complete. They come weeks or months late.", ranks),
  part("months", "The model against the records", "F1 runs from 0 to 1, and is high only if the model finds most wildfire pixels and flags few others. Large fires dominate it.", months),
  part("card", "The model in use", "Calibration error is how far its chances are from what happens; lower is better. Skill is above 0 if the forecast beats today's size.", card),
];
