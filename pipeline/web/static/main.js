// Keeps the screen in step with the database and with its own address.

import * as address from "./address.js";
import {showArea} from "./area.js";
import {byId} from "./dom.js";
import {showEntry, showNoEntry} from "./entry.js";
import {follower} from "./follow.js";
import {startKeys} from "./keys.js";
import {focusRow, reveal, rowsInTab, showList} from "./list.js";
import {goTo, showOnMap, showWholeArea, startMap, visit} from "./map.js";
import {pageName, showPage} from "./pages.js";
import {startSearch} from "./search.js";
import * as seen from "./seen.js";
import {showVisitor, startSession, useTokenInAddress} from "./session.js";
import * as source from "./source.js";
import {showNotices, showSources, showTrouble} from "./status.js";
import {setClock, setMoments, tick} from "./time.js";
import {showTimeline} from "./timeline.js";
import {desk} from "./verdicts.js";

const PULSE_MS = 900;
const NO_QUEUE = {clusters: [], clock: null};
// A link that has both a cluster and a place on the map keeps that place.
let linkedInView = address.get("map") && address.get("cluster");
const state = {
  pulse: null, heardAt: null, lostSince: null,
  queue: null, listFailure: null, areaFailure: null, area: null,
  entry: null, openId: null, lastPlace: 0, mapStarted: null,
};

const isPresent = () => !address.get("as_of") && !source.snapshot;
const mayReview = () => isPresent() && state.pulse.visitor.role === "reviewer";

async function takePulse() {
  try {
    const pulse = await source.pulse();
    // Whoever signs out, or is removed, must leave nothing on the screen.
    if (state.queue && !pulse.visitor) return location.reload();
    state.pulse = pulse;
    if (pulse.now) setClock(pulse.now);
    if (pulse.has_database !== false) state.heardAt = Date.parse(pulse.now ?? new Date());
    state.lostSince = pulse.has_database === false ? state.heardAt ?? Date.now() : null;
  } catch {
    state.lostSince ??= state.heardAt ?? Date.now();
    if (state.pulse) state.pulse.has_database = null;
  }
  update();
}

function update() {
  const {pulse} = state;
  if (pulse) showVisitor(pulse.visitor);
  if (pulse && !source.snapshot) setMoments(pulse.is_simulated && pulse.clock, address.get("as_of"));
  showStatus();
  if (!pulse?.visitor) return;
  Object.assign(desk, {reasons: pulse.reasons, isOnline: !state.lostSince});
  if (state.queue) draw();
  if (state.lostSince) return;
  loadQueue();
  loadEntry();
}

function showStatus() {
  const alarm = showTrouble(state), fresh = isPresent() ? state.queue?.clusters.filter(row => seen.newsOf(row) === "New").length : 0;
  if (!source.snapshot) document.title = [alarm, fresh && `${fresh} new`, "firesift"].filter(Boolean).join(" · ");
  if (!state.pulse?.visitor) return;
  showSources(state.pulse);
  showNotices(state.pulse, source.snapshot?.queue.clock ?? state.pulse.clock);
  showTimeline(state.pulse);
  tick();
}

const followQueue = follower((found, hasFailed) => {
  state.listFailure = hasFailed ? found.message : null;
  if (hasFailed) return showStatus();
  const isRefused = found instanceof Error;
  state.areaFailure = isRefused ? found.message : null;
  state.queue = isRefused ? NO_QUEUE : found;
  if (isPresent() && state.queue.clock) seen.begin(state.pulse.visitor.name, found.clusters);
  const area = `${address.only(address.AREA)} ${Boolean(state.queue.clock)}`, isNewArea = state.area !== null && area !== state.area;
  state.area = area;
  draw();
  showStatus();
  if (isNewArea) showWholeArea();
  loadEntry();
});

function loadQueue() {
  const query = address.only([...address.AREA, "as_of"]);
  // The past does not change.
  return followQueue(`${query}`, query.has("as_of") || state.pulse.revisions.queue, () => source.queue(query));
}

const followEntry = follower(async (found, hasFailed) => {
  if (!found || hasFailed) return;
  if (!state.queue) await loadQueue();
  if (!state.queue || !address.get("cluster")) return;
  const isFirst = !state.entry;
  state.entry = found instanceof Error ? null : found;
  if (!state.entry) return showNoEntry(`Cluster ${state.openId}`, found.message);
  // It may have merged into another.
  address.note({cluster: state.openId = `${found.cluster.cluster_id}`});
  draw();
  if (isFirst && state.openId !== linkedInView) state.mapStarted?.then(() => state.entry && visit(state.entry.cluster));
  linkedInView = null;
});

function loadEntry() {
  const id = address.get("cluster"), query = address.only(["as_of"]);
  // Others' verdicts change a listed cluster's rank, and nothing that its entry shows.
  const row = state.queue?.clusters.find(each => `${each.cluster_id}` === id), {queue, scores, alerts} = state.pulse.revisions;
  const revision = row ? JSON.stringify([{...row, rank: null}, scores, alerts]) : queue;
  return followEntry(`${id} ${query}`, revision, async () => id && source.entry(id, query));
}

function draw() {
  const {queue, pulse} = state, id = address.get("cluster");
  byId("desk").hidden = Boolean(pageName());
  showPage({queue, pulse});
  const isAnother = id !== state.openId, closedId = state.openId;
  if (isAnother) {
    Object.assign(state, {openId: id, entry: null});
    showNoEntry("Loading…");
  }
  byId("entry").hidden = !id;
  byId("desk").classList.toggle("with-entry", Boolean(id));
  if (state.entry) showEntry(state.entry, mayReview());
  const listed = rowsInTab(queue.clusters), open = queue.clusters.find(row => `${row.cluster_id}` === id);
  if (open && isPresent() && !document.hidden && seen.newsOf(open)) seen.markSeen([open]);
  if (listed.includes(open)) state.lastPlace = listed.indexOf(open);
  showArea(queue, state.areaFailure);
  byId("list-end").hidden = Boolean(state.areaFailure);
  showList({queue, isPresent: isPresent(), mayReview: mayReview(), hours: pulse.queue_hours});
  showOnMap({queue, listed, chosen: state.entry?.cluster ?? open, revisions: pulse.revisions});
  if (!pageName()) state.mapStarted ??= startMap();
  if (isAnother && id) {
    reveal(Number(id));
    byId("entry-body").scrollTop = 0;
    byId("entry-title").focus({preventScroll: true});
  } else if (isAnother) {
    visit(null);
    if (!byId("finder").contains(document.activeElement)) focusRow(Number(closedId));
  }
}

// After a verdict the open cluster has left the list, and the next one has its place.
function step(by) {
  const rows = rowsInTab(state.queue.clusters), place = rows.findIndex(row => `${row.cluster_id}` === state.openId);
  const from = place >= 0 ? place : state.openId ? state.lastPlace - (by > 0) : -by;
  if (rows[from + by]) address.go({cluster: rows[from + by].cluster_id}, {replace: Boolean(state.openId)});
}

desk.refresh = async ids => {
  // What is under way was asked for before the verdict.
  await Promise.all([loadQueue(), loadEntry()]);
  await takePulse();
  await loadQueue();
  await loadEntry();
  const rows = state.queue.clusters.filter(row => ids.includes(row.cluster_id));
  seen.markSeen(rows);
  draw();
  return rows;
};

const keepPulse = () => takePulse().finally(() => setTimeout(keepPulse, PULSE_MS));

byId("close-entry").onclick = () => address.go({cluster: null});
startSession(takePulse);
startSearch(goTo);
startKeys(step);
await useTokenInAddress();
address.onChange(() => address.get("token") ? useTokenInAddress().then(takePulse) : update());
document.addEventListener("visibilitychange", takePulse);
keepPulse();
