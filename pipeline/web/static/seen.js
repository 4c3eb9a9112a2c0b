// What has changed since this user last looked. The browser keeps how each cluster stood when it was last opened.

import {remembered} from "./dom.js";
import {counted, standing} from "./words.js";

// Enough for weeks of a national list.
const MOST_KEPT = 20000;
let name, seen;

const stateOf = row => [standing(row).label, row.pixels, row.handled ?? 0, Boolean(row.needs_review)];

// On a first visit nothing counts as news.
export function begin(visitor, rows) {
  if (name === `seen.${visitor}`) return;
  name = `seen.${visitor}`;
  seen = remembered(name);
  if (!seen) markSeen(rows, {});
}

export function markSeen(rows, before = seen) {
  if (!name) return;
  rows.forEach(row => before[row.cluster_id] = stateOf(row));
  seen = remembered(name, Object.fromEntries(Object.entries(before).slice(-MOST_KEPT)));
}

export function newsOf(row) {
  if (!seen) return null;
  const [label, pixels, handled, wasQueued] = seen[row.cluster_id] ?? [];
  if (row.needs_review && !wasQueued) return "New";
  if (!wasQueued && !row.handled) return null;
  if ((row.handled ?? 0) > (handled ?? 0)) return row.verdict && label !== standing(row).label ? "Verdict" : "Note";
  if (label !== standing(row).label) return "Changed";
  return row.needs_review && row.pixels > pixels ? `+${counted(row.pixels - pixels, "square")}` : null;
}
