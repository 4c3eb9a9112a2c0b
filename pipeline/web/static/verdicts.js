// Giving a verdict or a note, on one cluster or several, and taking it back.

import {button, byId, h} from "./dom.js";
import {ask} from "./source.js";
import {counted, place, sentence} from "./words.js";

const TOAST_MS = 12000, TRIES = 3, RETRY_MS = 1000;
const MEANINGS = {
  agricultural: "a field burn", artefact: "glint or a sensor's fault", industrial: "a flare or plant; covers later heat there too",
  prescribed: "a planned burn", "already known": "someone has it in hand", duplicate: "another entry is this fire",
  "not ours": "another agency's",
};
// Set by main.js: the reasons, whether the database can be reached, and how to bring the screen up to date.
export const desk = {reasons: [], isOnline: false, refresh: async () => []};
let toastTimer, isSending = false;

// The clusters are held as they were drawn, whatever arrives while a dialog is open.
export function verdictButtons(clusters, onDone = () => {}) {
  const give = words => record(clusters, words, onDone);
  return [
    button("Confirm", () => give({verdict: "confirm"}), "button.primary"),
    button("Dismiss…", () => askFor("dismiss", clusters, onDone)),
    button("Not ours", () => give({verdict: "dismiss", reason: "not ours"})),
    button("Note…", () => askFor("note", clusters, onDone)),
    clusters.some(cluster => cluster.verdict_id) && button("Undo verdict", () => give({verdict: "undo"})),
  ];
}

const named = clusters => clusters.length === 1 ? place(clusters[0]) : counted(clusters.length, "cluster");

function askFor(verdict, clusters, onDone) {
  const dialog = byId("ask"), isNote = verdict === "note", error = h("p.error", {role: "alert"});
  const reasons = (legend, denies) => h("fieldset", {}, h("legend", {}, legend),
    desk.reasons.filter(each => each.denies_wildfire === denies).map(({reason}) => h("label", {},
      h("input", {type: "radio", name: "reason", value: reason, required: true}),
      h("span", {}, sentence(reason), " ", h("small", {}, MEANINGS[reason])))));
  const submit = event => {
    event.preventDefault();
    const words = {verdict, ...Object.fromEntries(new FormData(event.target))};
    // If it fails the dialog stays, and so does what was typed.
    const close = () => {
      dialog.close();
      onDone();
    };
    record(clusters, words, close, said => error.textContent = said);
  };
  dialog.replaceChildren(h("form", {onsubmit: submit},
    h("h2", {id: "ask-title"}, `${isNote ? "Note on" : "Dismiss"}: ${named(clusters)}`),
    !isNote && [reasons("It is no wildfire", true), reasons("It may be one, but needs no review", false)],
    h("label.note", {}, isNote ? "For your colleagues and the next shift" : "Note, if any",
      h("textarea", {name: "note", rows: 3, maxlength: 2000, required: isNote})),
    error,
    h("div.actions", {}, h("button.primary", {}, isNote ? "Save note" : "Dismiss"), button("Cancel", () => dialog.close())),
  ));
  dialog.showModal();
}

async function record(clusters, words, onTaken, complain = said => toast(said, {isError: true})) {
  if (isSending) return;
  isSending = true;
  try {
    await send(clusters, words);
  } catch (failure) {
    const isRefused = failure.status && failure.status < 500;
    complain(isRefused ? `Not recorded. ${failure.message}` : `${failure.message} It may not be recorded: check when the list is back.`);
    return;
  } finally {
    isSending = false;
  }
  onTaken?.();
  const ids = clusters.map(cluster => cluster.cluster_id);
  const after = await desk.refresh(ids);
  const done = {confirm: "Confirmed", dismiss: words.reason === "not ours" ? "Not ours" : "Dismissed", note: "Noted", undo: "Verdict undone"};
  const isVerdict = ["confirm", "dismiss"].includes(words.verdict);
  const stays = isVerdict && after.some(row => row.needs_review) ? " What has grown, or is growing fast, stays in the queue." : "";
  const undo = isVerdict && after.length > 0 && (() => putBack(clusters, after));
  toast(`${done[words.verdict]}: ${named(clusters)}.${stays}`, {undo});
}

// Each cluster gets the verdict that it had before, or none.
async function putBack(before, after) {
  const groups = new Map();
  for (const row of after) {
    const {verdict, reason} = before.find(each => each.cluster_id === row.cluster_id);
    const words = JSON.stringify({verdict: verdict ?? "undo", reason});
    groups.set(words, [...groups.get(words) ?? [], row]);
  }
  for (const [words, rows] of groups) await record(rows, JSON.parse(words));
}

// A lost answer is asked for again under the same id, so nothing is recorded twice.
async function send(clusters, words) {
  if (!desk.isOnline) throw Object.assign(new Error("There is no connection to the database."), {status: 400});
  const id = [...crypto.getRandomValues(new Uint8Array(16))].map(byte => byte.toString(16).padStart(2, "0")).join("");
  const shown = clusters.map(({cluster_id, last_seen, detections, verdict_id}) => ({cluster_id, last_seen, detections, verdict_id}));
  for (let tries = 1; ; tries++) {
    try {
      return await ask("verdicts", {method: "POST", body: {...words, clusters: shown, request_id: id}});
    } catch (failure) {
      if (failure.status < 500 || tries === TRIES) throw failure;
      await new Promise(resolve => setTimeout(resolve, RETRY_MS));
    }
  }
}

// A failure stays until it is closed.
export function toast(words, {undo, isError} = {}) {
  const close = () => byId("toast").replaceChildren();
  clearTimeout(toastTimer);
  if (!isError) toastTimer = setTimeout(close, TOAST_MS);
  byId("toast").replaceChildren(h("div", {class: isError && "failed"}, h("p", {}, words), undo && button("Undo", undo), button("Close", close)));
}
