// The search box. A match is gone to and, if it is a place, the list can be narrowed to it.

import * as address from "./address.js";
import {narrowTo} from "./area.js";
import {byId, h} from "./dom.js";
import {search} from "./source.js";
import {sentence} from "./words.js";

const PAUSE_MS = 120;
const FILTERS = {state: "state", county: "county", town: "near", position: "near"};
const input = byId("search"), box = byId("matches");
let choices = [], active = 0, timer, searching;

export function startSearch(goTo) {
  const look = async () => {
    timer = null;
    const words = input.value.trim();
    if (!words) return show(null);
    const found = await search(words).catch(failure => failure);
    if (words !== input.value.trim()) return;
    if (found instanceof Error) show([], found.message);
    else show(found.flatMap((match, place) => choicesOf(match, place === 0, goTo)), "No town, county, state or fire starts so.");
  };
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => searching = look(), PAUSE_MS);
  };
  input.onblur = () => show(null);
  input.onkeydown = async event => {
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (step && choices.length) {
      event.preventDefault();
      activate((active + step + choices.length) % choices.length);
    } else if (event.key === "Escape") {
      show(null);
    } else if (event.key === "Enter") {
      // A quick typist gets the matches of all that was typed.
      clearTimeout(timer);
      await (timer || box.hidden ? look() : searching);
      choose(choices[active]);
    }
  };
}

function choicesOf(match, isBest, goTo) {
  const {kind, name, detail, cluster_id: id} = match;
  const visit = () => id ? address.go({cluster: id}) : goTo(match);
  const about = [sentence(kind), detail].filter(Boolean).join(" · ");
  const filter = FILTERS[kind], isPoint = filter === "near";
  return [
    {label: name, about, act: visit},
    filter && (isBest || !isPoint) && {label: `List only ${isPoint ? "around " : ""}${name}`, about: "Filter", act: () => narrowTo(filter, name)},
  ].filter(Boolean);
}

function choose(choice) {
  if (!choice) return;
  input.value = "";
  show(null);
  choice.act();
}

function show(found, ifNone) {
  choices = found ?? [];
  box.hidden = !found;
  input.setAttribute("aria-expanded", !box.hidden);
  // On mousedown, which comes before the box loses the focus.
  const options = choices.map((choice, place) => h("li", {role: "option", id: `match-${place}`, onmousedown: () => choose(choice)},
    choice.label, h("small", {}, choice.about)));
  box.replaceChildren(...options.length ? options : [h("li", {role: "option", "aria-disabled": "true"}, ifNone)]);
  activate(0);
}

function activate(place) {
  active = place;
  [...box.children].forEach((option, each) => option.setAttribute("aria-selected", each === place && choices.length > 0));
  if (choices.length) input.setAttribute("aria-activedescendant", `match-${place}`);
  else input.removeAttribute("aria-activedescendant");
  byId(`match-${place}`)?.scrollIntoView({block: "nearest"});
}
