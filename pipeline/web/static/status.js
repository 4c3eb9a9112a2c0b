// How far the screen can be trusted: each source's age, and a band that cannot be missed when something is wrong.

import * as address from "./address.js";
import {button, byId, h, redraw} from "./dom.js";
import {snapshot} from "./source.js";
import {age, clockTime} from "./time.js";

const PROBLEMS_SHOWN = 2;

export function showSources({sources = [], is_simulated: isSimulated}) {
  const shown = sources.filter(source => source.newest_at || !isSimulated);
  const isJudged = !isSimulated && !snapshot;
  redraw(byId("sources"), [shown, isJudged], () => shown.map(({source, health, is_delivering: isFresh, newest_at: at}) =>
    h("li", {class: isJudged ? (isFresh ? "fresh" : "stale") : null},
      source, " ", h("b", {}, at ? age(at, "present") : "none"), isJudged && !isFresh && at && h("span.health", {}, ` ${health}`)),
  ));
}

// Returns a word for the window's title, if there is an alarm.
export function showTrouble({pulse, lostSince, listFailure}) {
  const stoppedAt = lostSince && `What you see is as of ${clockTime(lostSince)}, and is not being updated. Trying again…`;
  let word, lines = [];
  if (lostSince) [word, lines] = ["OFFLINE", [[pulse?.has_database === false ? "The database is down." : "Connection lost.", stoppedAt]]];
  else if (listFailure) [word, lines] = ["STALE", [["The list could not be updated.", listFailure]]];
  else if (pulse?.problems?.length && !pulse.is_simulated && !snapshot) {
    [word, lines] = ["STALE", pulse.problems.map(({problem, remedy}) => [problem, remedy])];
  }
  const line = ([what, more]) => h("p", {}, h("b", {}, what), " ", more);
  redraw(byId("alarm"), lines, () => [
    lines.slice(0, PROBLEMS_SHOWN).map(line),
    lines.length > PROBLEMS_SHOWN && h("details", {},
      h("summary", {"data-key": "more"}, `${lines.length - PROBLEMS_SHOWN} more`), lines.slice(PROBLEMS_SHOWN).map(line)),
  ]);
  document.body.classList.toggle("offline", Boolean(lostSince));
  return word;
}

export function showNotices(pulse, clock) {
  const moment = address.get("as_of");
  redraw(byId("notice"), [moment, pulse.is_simulated, clock], () => [
    snapshot && h("p.past", {}, h("b", {}, "A snapshot, which does not update."),
      ` Its newest detection is of ${clockTime(clock)}, `, age(clock), " ago. ",
      `It holds ${snapshot.queue.clusters.length} of the ${snapshot.queue.everywhere} active clusters.`),
    moment && !snapshot && h("p.past", {}, h("b", {}, `The past: ${clockTime(moment)}.`), " New fires do not show. ",
      button("Back to now", () => address.go({as_of: null}))),
    pulse.is_simulated && h("p.simulated", {}, h("b", {}, "Simulated data."),
      clock && !moment && !snapshot && ` Its clock says ${clockTime(clock)}.`),
  ]);
}
