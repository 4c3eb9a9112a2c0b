// The ranked list. Rows are kept and moved, not rebuilt, so that the reader's place and focus stay.

import * as address from "./address.js";
import {button, byId, h, redraw} from "./dom.js";
import {markSeen, newsOf} from "./seen.js";
import {snapshot} from "./source.js";
import {age} from "./time.js";
import {verdictButtons} from "./verdicts.js";
import {badge, counted, fewOr, figure, percent, place, standing} from "./words.js";

const PAGE = 60, MOST_TICKED = 100;
const TABS = {
  review: ["To review", row => row.needs_review, "Nothing needs review"],
  known: ["Known", row => !row.needs_review && ["known", "burn"].includes(standing(row).colour), "No known fire or burn is hot"],
  handled: ["Handled", row => row.handled || row.verdict, "Nothing that is hot has a verdict or a note"],
  all: ["All", () => true, "No heat has been seen"],
};
const CHANGED = ["Changed", row => newsOf(row), "Nothing has changed since you last looked"];
const items = new Map();
// Each as it was when it was ticked, which is what a verdict is about.
const ticked = new Map();
let length = PAGE, current;

const tabName = () => address.get("tab") ?? (snapshot ? "all" : "review");
const tab = () => (tabName() === "changed" ? CHANGED : Object.hasOwn(TABS, tabName()) && TABS[tabName()]) || TABS.review;

export const rowsInTab = clusters => clusters.filter(tab()[1]);

// Context has the queue, whether it is the present, whether the user may review, and the hours that the list spans.
export function showList(context = current) {
  current = context;
  const {queue, isPresent, mayReview} = context;
  const rows = rowsInTab(queue.clusters), chosen = Number(address.get("cluster"));
  length = Math.max(length, rows.findIndex(row => row.cluster_id === chosen) + 1);
  for (const id of ticked.keys()) if (!mayReview || !rows.some(row => row.cluster_id === id)) ticked.delete(id);
  keepingPlace(() => {
    showTabs(queue.clusters);
    showNews(isPresent ? queue.clusters.filter(newsOf) : []);
    arrange(rows.slice(0, length), chosen, context);
    redraw(byId("list-end"), [rows.length, length, tabName(), queue.area?.names, Boolean(queue.clock)], () => ending(rows, context));
  });
  byId("several").hidden = !ticked.size;
  redraw(byId("several"), [...ticked.values()], () => [
    h("p", {}, h("b", {}, `${ticked.size} ticked`), " ", button("Clear", untick, "button.link")),
    verdictButtons([...ticked.values()], untick),
  ]);
}

function untick() {
  ticked.clear();
  showList();
}

function keepingPlace(change) {
  const scroller = byId("scroller"), top = scroller.getBoundingClientRect().top, focused = document.activeElement;
  const inSight = [...byId("list").children].map(item => [item, item.getBoundingClientRect()])
    .filter(([, box]) => box.bottom > top).slice(0, 5);
  const wasScrolled = scroller.scrollTop > 0;
  change();
  // Of the rows at the top, the one that moved least: another may have jumped up the ranks.
  const shifts = inSight.filter(([item]) => item.isConnected).map(([item, box]) => item.getBoundingClientRect().top - box.top);
  if (wasScrolled && shifts.length) scroller.scrollTop += shifts.sort((a, b) => a - b)[Math.floor(shifts.length / 2)];
  if (focused.isConnected && focused !== document.activeElement) focused.focus({preventScroll: true});
}

function arrange(rows, chosen, {isPresent, mayReview}) {
  const wanted = new Set(rows.map(row => row.cluster_id));
  for (const [id, item] of items) {
    if (wanted.has(id)) continue;
    if (item.contains(document.activeElement)) (item.nextSibling ?? item.previousSibling)?.querySelector("a").focus();
    item.remove();
    items.delete(id);
  }
  rows.forEach((row, position) => {
    const id = row.cluster_id, news = isPresent && newsOf(row);
    const item = items.get(id) ?? items.set(id, h("li", {"data-cluster": id})).get(id);
    redraw(item, [row, news, mayReview, ticked.has(id)], () => content(row, news, mayReview));
    item.firstChild.setAttribute("aria-current", id === chosen);
    if (byId("list").children[position] !== item) byId("list").insertBefore(item, byId("list").children[position] ?? null);
  });
}

function content(row, news, mayReview) {
  const id = row.cluster_id;
  const open = event => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    address.go({cluster: id});
  };
  const tick = ({target}) => {
    if (target.checked && ticked.size < MOST_TICKED) ticked.set(id, row);
    else target.checked = ticked.delete(id) && false;
    showList();
  };
  const size = row.acres == null ? counted(row.pixels, "hot square") : counted(row.acres, "acre");
  const people = row.people_within_5km != null && `${fewOr(row.people_within_5km)} people in 5 km`;
  const facts = [size, people, row.wind && `wind ${row.wind}`].filter(Boolean);
  return [
    h("a", {href: `#cluster=${id}`, "data-key": "open", onclick: open},
      h(`span.rank.${standing(row).colour}`, {}, row.needs_review && row.rank),
      h("span.heading", {}, badge(row), row.status === "new" && h("span.chance", {}, percent(row.probability)),
        news && h("span.news", {}, news)),
      h("span.place", {}, row.recorded_as && [h("b", {}, row.recorded_as), " · "], place(row)),
      h("span.facts", {}, facts.join(" · "), " · ", h("span.seen", {}, "seen ", age(row.last_seen), " ago"),
        row.red_flag && h("span.red-flag", {}, "Red flag")),
      (row.last_note ?? row.reviewer) && h("span.said", {}, row.last_note ?? `By ${row.reviewer}`),
    ),
    mayReview && h("label.tick", {},
      h("input", {type: "checkbox", "data-key": "tick", checked: ticked.has(id), "aria-label": `Tick ${place(row)}`, onchange: tick})),
  ];
}

function showTabs(clusters) {
  const counts = Object.entries(TABS).map(([name, [label, test]]) => [name, label, clusters.filter(test).length]);
  redraw(byId("tabs"), [counts, tabName()], () => counts.map(([name, label, count]) =>
    h("button", {"data-key": name, "aria-pressed": `${name === tabName()}`, onclick: () => turnTo(name)},
      label, " ", h("b", {}, figure(count))),
  ));
}

function turnTo(name) {
  length = PAGE;
  byId("scroller").scrollTop = 0;
  address.go({tab: name});
}

function showNews(changed) {
  const fresh = changed.filter(row => newsOf(row) === "New").length, isShown = tabName() === "changed";
  const allSeen = () => {
    markSeen(current.queue.clusters);
    if (isShown) turnTo("review");
    else showList();
  };
  redraw(byId("news"), [changed.length, fresh, isShown], () => (changed.length > 0 || isShown) && [
    h("p", {}, h("b", {}, `${fresh} new`), `, ${changed.length - fresh} changed`, " since you looked"),
    !isShown && button("Show", () => turnTo("changed"), "button.link"),
    button("Mark seen", allSeen, "button.link"),
  ]);
}

function ending(rows, {queue, hours}) {
  const more = () => {
    length += PAGE;
    showList();
  };
  if (rows.length > length) return button(`Show more, of ${figure(rows.length - length)}`, more);
  if (rows.length) return null;
  if (!queue.clock) {
    return h("p.empty", {}, h("b", {}, "Nothing had been scored by this time."), " That says nothing about fires. The list fills by itself after the first score.");
  }
  const where = queue.area?.names.length ? " in this area" : "";
  return h("p.empty", {}, h("b", {}, `${tab()[2]}${where}.`),
    ` The list spans ${hours} hours. Satellites miss small fires, and those under cloud.`);
}

export const reveal = id => items.get(id)?.scrollIntoView({block: "nearest"});

export const focusRow = id => (items.get(id) ?? byId("list").firstChild)?.firstChild.focus();

export const tickRow = id => items.get(id)?.querySelector("input")?.click();
