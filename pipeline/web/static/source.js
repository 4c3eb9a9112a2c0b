// Where the data comes from: the server or, in a snapshot, the page itself.

import {byId} from "./dom.js";

const PATIENCE_MS = {pulse: 6000, queue: 15000, other: 70000};

export const snapshot = byId("snapshot") && JSON.parse(byId("snapshot").textContent);

// With no status, the server was not reached, and what became of the request is not known.
export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function ask(path, {query = "", method = "GET", body} = {}) {
  let response;
  try {
    response = await fetch(`/api/${path}${`${query}` && `?${query}`}`, {
      method,
      signal: AbortSignal.timeout(PATIENCE_MS[path] ?? PATIENCE_MS.other),
      ...body && {body: JSON.stringify(body), headers: {"content-type": "application/json"}},
    });
    if (response.ok) return await response.json();
  } catch {
    throw new Failure("The server cannot be reached.");
  }
  const said = await response.json().catch(() => ({}));
  throw new Failure(said.detail ?? `The server answered ${response.status}.`, response.status);
}

export const pulse = async () => snapshot ? {...snapshot.pulse, visitor: {}, has_database: true, revisions: {}} : ask("pulse");

export const queue = async query => snapshot?.queue ?? ask("queue", {query});

export async function entry(id, query) {
  if (snapshot && !snapshot.entries[id]) throw new Failure("That cluster is not in this snapshot.", 404);
  return snapshot?.entries[id] ?? ask(`clusters/${encodeURIComponent(id)}`, {query});
}

export async function search(words) {
  if (!snapshot) return ask("search", {query: new URLSearchParams({q: words})});
  return snapshot.queue.clusters
    .filter(row => `${row.cluster_id} ${row.place} ${row.recorded_as}`.toLowerCase().includes(words.toLowerCase()))
    .slice(0, 10).map(row => ({kind: "cluster", name: row.place ?? `Cluster ${row.cluster_id}`, cluster_id: row.cluster_id}));
}
