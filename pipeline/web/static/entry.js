// One cluster: the figures that matter most, and then all that is known, in the words of firesift show.

import {byId, h, redraw, svg} from "./dom.js";
import {heatChart} from "./heat.js";
import {age, clockTime} from "./time.js";
import {verdictButtons} from "./verdicts.js";
import {badge, counted, figure, percent, place, sentence} from "./words.js";

// The first facts of these topics are drawn instead.
const DRAWN_FORECAST_FACTS = 2;

export function showEntry(entry, mayReview) {
  const {cluster} = entry;
  const name = cluster.burn ?? (cluster.is_nearest_fire && cluster.nearest_fire);
  byId("entry-title").textContent = [name, place(cluster)].filter(Boolean).join(" · ");
  redraw(byId("entry-standing"), cluster, () => [badge(cluster), h("span.id", {}, `Cluster ${cluster.cluster_id}`)]);
  redraw(byId("entry-body"), entry, () => body(entry));
  redraw(byId("entry-actions"), [cluster, mayReview], () => mayReview && verdictButtons([cluster]));
}

export function showNoEntry(title, words) {
  byId("entry-title").textContent = title;
  for (const part of ["standing", "actions"]) redraw(byId(`entry-${part}`), null, () => null);
  redraw(byId("entry-body"), words ?? null, () => h("p.empty", {}, words));
}

function body({cluster, facts, heat, history, size_classes: classes}) {
  const lines = (words = []) => words.length > 0 && h("ul", {}, words.map(fact => h("li", {}, sentence(fact))));
  const section = (title, ...content) => content.some(Boolean) && h("section", {}, h("h3", {}, title), content);
  const [meaning, ...listing] = facts.Status;
  return [
    h("p.lead", {}, sentence(meaning.replace(": by ", " by ").replace(/^\w+: /, "")), ". Last seen ", age(cluster.last_seen), " ago. ", listing.map(sentence)),
    cluster.red_flag && h("p.red-flag", {}, sentence(cluster.red_flag)),
    figures(cluster),
    section("Why", lines(facts["How sure"].slice(1).flatMap(fact => fact.replace(/^why: /, "").split(/; (?=for:|against:)/)))),
    section("Heat", heatChart(heat, cluster.time_zone), lines(facts.When), lines(facts.Size)),
    section("What is expected", forecast(cluster, classes), lines(facts.Forecast.slice(DRAWN_FORECAST_FACTS))),
    section("Who is near", lines(facts.People)),
    section("Weather", lines([...facts.Weather, ...facts.Drought.map(fact => `drought in ${fact}`)])),
    section("Where", lines(facts.Where)),
    section("On record", lines(facts.Records)),
    section("Verdicts, notes and alerts", lines(facts.Handling)),
    section("How it has stood", history.length > 0 && h("ul", {}, history.map(step =>
      h("li", {}, clockTime(step.at, cluster.time_zone), ": ", badge(step), `, ${counted(step.pixels, "hot square")}`)))),
  ];
}

function figures(c) {
  const tile = (name, value, meaning) => h("div", {}, h("dt", {}, name), h("dd", {}, h("b", {}, value), h("small", {}, meaning)));
  const arrow = c.wind_from_deg != null && svg("svg", {viewBox: "-8 -8 16 16", "aria-hidden": "true"},
    svg("path", {d: "M0 7-5-6 0-3 5-6Z", transform: `rotate(${c.wind_from_deg})`}));
  const [steady, gusts] = c.wind?.split(/ (?=gusting|daily)/) ?? [];
  return h("dl.figures", {},
    tile("Chance of wildfire", percent(c.probability), "the model's estimate"),
    c.acres == null
      ? tile("Size", counted(c.pixels, "square"), "of 375 m; a guess, from GOES")
      : tile("Size", counted(c.acres, "acre"), counted(c.pixels, "hot square")),
    c.people_within_5km == null
      ? tile("People within 5 km", "Not known", "no census here")
      : tile("People within 5 km", c.people_within_5km ? figure(c.people_within_5km) : "Few or none",
        c.people_downwind ? `${figure(c.people_downwind)} downwind` : "by the census"),
    c.wind
      ? tile("Wind from", [steady, arrow], [gusts, c.humidity_pct != null && `humidity ${figure(c.humidity_pct)}%`].filter(Boolean).join(", "))
      : tile("Wind", "Not known", "no weather here"),
  );
}

function forecast(c, [small, medium, large]) {
  if (!c.forecast_from) return h("p.hint", {}, "No forecast yet. It takes a VIIRS pass.");
  const outcomes = [
    ["No heat", "", c.p_insignificant], ["Small", `${small} to ${medium - 1}`, c.p_small],
    ["Medium", `${medium} to ${large - 1}`, c.p_medium], ["Large", `${large} or more`, c.p_large],
  ];
  return [
    h("p.hint", {}, `Hot squares of 375 m in the ${c.horizon}, from ${clockTime(c.forecast_from, c.time_zone)}`),
    h("dl.chances", {}, outcomes.map(([name, squares, chance]) => h("div", {},
      h("dt", {}, name, " ", h("small", {}, squares)), h("dd", {style: {"--share": chance}}, percent(chance))))),
  ];
}
