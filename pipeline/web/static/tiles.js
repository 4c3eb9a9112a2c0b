// Replacing a set of tiles without a blink. Copies of its layers load from a new source, and then the old ones go.

import {tileSource} from "./style.js";

let copies = 0;

// A copy's id is the original's, with @ and a number.
export const original = id => id.split("@")[0];
export const layersNamed = (map, names) => map.getLayersOrder().filter(id => names.includes(original(id)));

const layersOf = (map, source) => map.getLayersOrder().filter(id => map.getLayer(id).source === source);

function remove(map, source) {
  layersOf(map, source).forEach(id => map.removeLayer(id));
  map.removeSource(source);
}

// Returns a function that loads the set afresh.
export function replaceable(map, set) {
  let shown = set, coming = null;
  const finish = () => {
    if (!coming || !map.isSourceLoaded(coming)) return;
    const old = shown;
    [shown, coming] = [coming, null];
    remove(map, old);
  };
  map.on("sourcedata", event => event.tile && event.sourceId === coming && finish());
  map.on("idle", finish);
  return () => {
    if (coming) remove(map, coming);
    coming = `${set}@${++copies}`;
    map.addSource(coming, tileSource(set));
    for (const id of layersOf(map, shown)) map.addLayer({...map.getLayer(id).serialize(), id: `${original(id)}@${copies}`, source: coming}, id);
  };
}
