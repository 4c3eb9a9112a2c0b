// The map, kept in step with the list. The list works without it.

import * as address from "./address.js";
import {narrowTo} from "./area.js";
import {byId, h} from "./dom.js";
import {drawMissingImages} from "./labels.js";
import {isShown, showLegend} from "./legend.js";
import {choiceOf, DESCRIBED, description} from "./popup.js";
import {showSketch} from "./sketch.js";
import {snapshot} from "./source.js";
import {byAge, collection, momentOf, style, TILE_SETS} from "./style.js";
import {layersNamed, original, replaceable} from "./tiles.js";
import {DAY, MINUTE, now} from "./time.js";
import {standing} from "./words.js";

const COUNTRY = [-125, 24.5, -66.9, 49.4], REACH = [-165, 2, -30, 68];
const CLOSE_ZOOM = 10, FLIGHT_MS = 600, CLICK_DOTS = 5, AGE_STEP = 5 * MINUTE;
const CLUSTER_LAYERS = ["pins", "others", "chosen-pin"];
const shown = {queue: {clusters: []}, listed: [], chosen: null, revisions: {}};
const drawn = new Map(), reloads = new Map();
let map, popup, isReady = false, overview, agedAt, placed;

const point = (longitude, latitude, properties = {}) => ({type: "Feature", properties, geometry: {type: "Point", coordinates: [longitude, latitude]}});

export async function startMap() {
  await showSketch(firstView(), shown.listed);
  // The list and the sketch are on the screen before the heavy work begins.
  await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  await import(snapshot ? "maplibre-gl.js" : "./maplibre-gl.js");
  placed = address.get("map");
  try {
    map = new maplibregl.Map({
      container: "map", style: style(agedAt = agesFrom()), validateStyle: false, maxBounds: REACH, maxZoom: 15, fadeDuration: 0,
      dragRotate: false, pitchWithRotate: false, touchPitch: false, attributionControl: {compact: false},
      ...firstView(),
    });
  } catch (failure) {
    if (!/webgl/i.test(failure.message)) throw failure;
    byId("chart").classList.add("no-map");
    byId("map-tools").replaceChildren(h("p.hint", {}, "This is only a sketch, because WebGL is off in this browser."));
    return;
  }
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  map.addControl(new maplibregl.NavigationControl({showCompass: false}));
  map.addControl(new maplibregl.ScaleControl({unit: "imperial"}), "bottom-left");
  drawMissingImages(map);
  for (const set of snapshot ? [] : Object.keys(TILE_SETS)) {
    drawn.set(set, revisionOf(set));
    reloads.set(set, replaceable(map, set));
  }
  // A tile that fails is asked for again at the next change, and the band at the top tells of a lost connection.
  map.on("error", event => event.sourceId || console.error(event.error));
  map.on("click", clicked);
  map.on("mousemove", event => map.getCanvas().style.cursor = isReady && under(event.point, CLUSTER_LAYERS).length ? "pointer" : "");
  map.on("moveend", () => address.note({map: placed = cameraInWords()}));
  map.on("render", function painted() {
    if (!isReady || !map.isSourceLoaded("backdrop") || !map.isSourceLoaded("clusters")) return;
    byId("sketch").hidden = true;
    map.off("render", painted);
  });
  map.on("idle", () => byId("map").dataset.state = "drawn");
  map.on("dataloading", () => byId("map").dataset.state = "loading");
  map.once("style.load", () => {
    isReady = true;
    showLayers();
    draw();
  });
  byId("whole-area").onclick = showWholeArea;
  byId("this-view").onclick = () => narrowTo("box", map.getBounds().toArray().flat().map(edge => edge.toFixed(3)).join(","));
  // The colours of the style are those of the theme.
  matchMedia("(prefers-color-scheme: dark)").onchange = () => location.reload();
  address.onChange(() => {
    const camera = address.get("map") !== placed && cameraIn(address.get("map"));
    if (camera) map.jumpTo(camera);
  });
}

const firstView = () => cameraIn(address.get("map")) ?? {bounds: homeBox(), fitBoundsOptions: framing()};

const cameraInWords = () => `${map.getZoom().toFixed(2)}/${map.getCenter().lat.toFixed(4)}/${map.getCenter().lng.toFixed(4)}`;

function cameraIn(words) {
  const [zoom, latitude, longitude] = (words ?? "").split("/").map(Number);
  return zoom >= 0 && Math.abs(latitude) < 85 && Math.abs(longitude) <= 180 ? {zoom, center: [longitude, latitude]} : null;
}

const framing = () => ({padding: Math.min(50, byId("map").clientHeight / 8), maxZoom: CLOSE_ZOOM});

// The country needs no line around it.
const areaShape = () => address.get("in_us") ? null : shown.queue.area?.shape;

// The area that was asked for, or else all that is listed.
function homeBox() {
  const points = areaShape()?.coordinates.flat(2) ?? shown.listed.map(row => [row.longitude, row.latitude]);
  if (!points.length) return COUNTRY;
  const edge = (extreme, axis) => points.reduce((found, each) => extreme(found, each[axis]), points[0][axis]);
  const margin = areaShape() ? 0 : 0.5;
  return [edge(Math.min, 0) - margin, edge(Math.min, 1) - margin, edge(Math.max, 0) + margin, edge(Math.max, 1) + margin];
}

export const showWholeArea = () => map?.resize().fitBounds(homeBox(), {...framing(), duration: FLIGHT_MS});

export function goTo({box, kind}) {
  map?.fitBounds(box, {...framing(), duration: FLIGHT_MS});
  if (isReady) setData("found", ["state", "county"].includes(kind) ? [] : [point((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)]);
}

// Closing the entry goes back to where the map was.
export function visit(cluster) {
  if (!map) return;
  map.resize();
  if (!cluster) {
    if (overview) map.flyTo({...overview, duration: FLIGHT_MS});
    overview = null;
    return;
  }
  overview ??= {center: map.getCenter(), zoom: map.getZoom()};
  const corners = cluster.geom.coordinates[0];
  const box = corners.reduce((bounds, corner) => bounds.extend(corner), new maplibregl.LngLatBounds());
  map.fitBounds(box, {...framing(), duration: FLIGHT_MS});
}

export function showOnMap(changes) {
  Object.assign(shown, changes);
  if (!byId("sketch").hidden) showSketch(firstView(), shown.listed);
  draw();
}

function setData(source, features) {
  const text = JSON.stringify(features);
  if (drawn.get(source) !== text) map.getSource(source).setData(collection(features));
  drawn.set(source, text);
}

function draw() {
  if (!isReady) return;
  const {queue, listed, chosen} = shown, order = new Map(listed.map((row, place) => [row.cluster_id, place]));
  const pin = row => point(row.longitude, row.latitude, {
    id: row.cluster_id, tone: standing(row).colour, rank: row.needs_review && row.rank ? `${row.rank}` : "",
    is_listed: order.has(row.cluster_id), order: order.get(row.cluster_id) ?? 0,
  });
  setData("clusters", queue.clusters.map(pin));
  setData("chosen", chosen ? [pin(queue.clusters.find(row => row.cluster_id === chosen.cluster_id) ?? chosen)] : []);
  setData("area", areaShape() ? [{type: "Feature", properties: {}, geometry: queue.area.shape}] : []);
  refreshTiles();
  showAges();
}

const revisionOf = set => `${shown.revisions[set]} ${momentOf(set)}`;

function refreshTiles() {
  for (const [set, reload] of reloads) {
    if (drawn.get(set) !== revisionOf(set)) reload();
    drawn.set(set, revisionOf(set));
  }
}

// If all heat is too old for the scale, as in a replay, ages count from the newest.
const oldClock = () => now() - Date.parse(shown.queue.clock) > 2 * DAY ? Date.parse(shown.queue.clock) : null;
const agesFrom = () => oldClock() ?? AGE_STEP * Math.floor(now() / AGE_STEP);

function showAges() {
  const moment = agesFrom();
  showLegend(oldClock(), showLayers);
  if (moment === agedAt) return;
  agedAt = moment;
  for (const id of layersNamed(map, ["VIIRS-pixels", "ABI-pixels", "MODIS-pixels"])) {
    for (const part of ["circle-color", "circle-stroke-color"]) map.setPaintProperty(id, part, byAge(moment));
  }
}

function showLayers() {
  for (const id of map.getLayersOrder()) map.setLayoutProperty(id, "visibility", isShown(original(id).split("-")[0]) ? "visible" : "none");
}

function under({x, y}, layers) {
  return map.queryRenderedFeatures([[x - CLICK_DOTS, y - CLICK_DOTS], [x + CLICK_DOTS, y + CLICK_DOTS]], {layers: layersNamed(map, layers)});
}

function clicked(event) {
  if (!isReady) return;
  const ids = new Set(under(event.point, CLUSTER_LAYERS).map(feature => feature.properties.id));
  const rows = shown.queue.clusters.filter(row => ids.has(row.cluster_id));
  if (rows.length === 1) return address.go({cluster: rows[0].cluster_id});
  const features = under(event.point, Object.keys(DESCRIBED));
  if (!rows.length && !features.length) return;
  popup = new maplibregl.Popup({maxWidth: "300px"}).setLngLat(event.lngLat)
    .setDOMContent(rows.length ? choiceOf(rows, () => popup.remove()) : description(features)).addTo(map);
}
