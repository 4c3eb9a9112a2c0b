// What the map draws, from the bottom up.

import * as address from "./address.js";
import {colour} from "./labels.js";
import {snapshot} from "./source.js";
import {COLOURS} from "./words.js";

export const TILE_SETS = {
  places: ["states", "counties", "county_names", "lands", "roads", "towns"],
  records: ["perimeters", "incidents", "warnings"],
  heat: ["pixels", "outlines", "fronts"],
};
// From these hours of age a pixel has the next colour.
export const AGES_H = [1, 6, 24];
export const BASEMAPS = {imagery: "USGSImageryOnly", topography: "USGSTopo"};
const FULL_ZOOM = 9, WATCHED = [-127, 23, -65, 51];
// The width of a dot at zoom 0, at 40 degrees north.
const METRES_A_DOT = 60000;
export const collection = features => ({type: "FeatureCollection", features});

export const byAge = nowMs =>
  ["step", ["-", nowMs / 1000, ["get", "seen"]], colour("--age-0"), ...AGES_H.flatMap((hours, n) => [3600 * hours, colour(`--age-${n + 1}`)])];

const byZoom = (...stops) => ["interpolate", ["linear"], ["zoom"], ...stops];
const is = (name, value) => ["==", ["get", name], value];
const label = (kind, more) => ({"icon-image": ["concat", kind, "|", ["get", "name"]], ...more});

// True to scale from the zoom at which that is large enough to see.
function trueSize(metres, leastDots) {
  const from = Math.log2(leastDots * METRES_A_DOT / (metres / 2));
  return ["interpolate", ["exponential", 2], ["zoom"], from, leastDots, from + 6, 64 * leastDots];
}

// Places do not change with time.
export const momentOf = set => `${address.only(set === "places" ? [] : ["as_of"])}`;

export const tileSource = set => ({
  type: "vector", tiles: [`${location.origin}/tiles/${set}/{z}/{x}/{y}.mvt?${momentOf(set)}`], maxzoom: FULL_ZOOM, bounds: WATCHED,
});

function sources() {
  const geojson = data => ({type: "geojson", data});
  const own = Object.entries(TILE_SETS).flatMap(([set, layers]) => snapshot
    ? layers.map(layer => [layer, geojson(collection(snapshot.layers[layer] ?? []))])
    : [[set, tileSource(set)]]);
  const outside = Object.entries(BASEMAPS).map(([name, service]) => [name, {
    type: "raster", tileSize: 256, maxzoom: 16, attribution: "USGS The National Map",
    tiles: [`https://basemap.nationalmap.gov/arcgis/rest/services/${service}/MapServer/tile/{z}/{y}/{x}`],
  }]);
  return {
    ...Object.fromEntries([...own, ...outside]),
    backdrop: {...geojson(snapshot?.backdrop ?? "/static/backdrop.json"), maxzoom: 8, attribution: "NASA FIRMS, NOAA, NIFC, Census, GSHHG"},
    ...Object.fromEntries(["clusters", "area", "chosen", "found"].map(name => [name, geojson(collection([]))])),
  };
}

function from(name) {
  const set = Object.keys(TILE_SETS).find(each => TILE_SETS[each].includes(name));
  return set && !snapshot ? {source: set, "source-layer": name} : {source: name};
}

// A layer's id starts with its group, which the key can hide. Properties are given without their type's prefix.
function layer(id, type, source, paint, more = {}) {
  return {id, type, ...from(source), paint: Object.fromEntries(Object.entries(paint).map(([name, value]) => [`${type}-${name}`, value])), ...more};
}

const fill = (id, source, color, opacity, more) => layer(id, "fill", source, {color, opacity, antialias: false}, more);
const names = (id, source, layout, more) => layer(id, "symbol", source, {}, {layout, ...more});

// Layers of one source stand together, and fills have no soft edge. Both save much time where there is no graphics card.
function ground() {
  const kind = (...names) => ({filter: ["in", ["get", "kind"], ["literal", names]]});
  return [
    {id: "sea", type: "background", paint: {"background-color": colour("--map-water")}},
    fill("land", "backdrop", colour("--map-abroad"), 1, kind("land")),
    fill("states", "states", colour("--map-land"), 1),
    fill("lands", "lands", colour("--map-public-land"), 0.5),
    // Shores are good to a kilometre or so, and from close by would put a fire in the water.
    fill("lakes", "backdrop", colour("--map-water"), byZoom(7, 1, 9, 0.3), kind("lake")),
    ...Object.keys(BASEMAPS).map(name => layer(name, "raster", name, {}, {layout: {visibility: "none"}})),
    layer("borders", "line", "backdrop", {color: colour("--map-border"), width: byZoom(3, 0.7, 8, 1.4)}, {...kind("state", "country"), maxzoom: 8}),
    layer("places-counties", "line", "counties", {color: colour("--map-county"), width: byZoom(6, 0.4, 10, 0.9)}),
    layer("near-borders", "line", "states", {color: colour("--map-border"), width: 1.5}, {minzoom: 8}),
    layer("places-roads", "line", "roads", {color: colour("--map-road"), width: byZoom(4, 0.4, 8, 1.4, 13, 3)}),
    layer("area", "line", "area", {color: colour("--accent"), width: 2, dasharray: [3, 2]}),
  ];
}

function fires(nowMs) {
  const record = ["case", ["get", "is_burn"], colour("--burn"), colour("--map-record")], age = byAge(nowMs);
  const pixels = (sensor, paint) => layer(`${sensor}-pixels`, "circle", "pixels", paint,
    {filter: is("sensor", sensor), layout: {"circle-sort-key": ["-", ["get", "seen"], Math.round(nowMs / 1000)]}});
  const ring = (metres, least, opacity) => ({
    radius: trueSize(metres, least), color: age, opacity: byZoom(6, 0.5, 9, opacity),
    "stroke-color": age, "stroke-width": byZoom(6, 0, 9, 1), "stroke-opacity": 0.6,
  });
  return [
    fill("warnings", "warnings", colour("--map-warning"), 0.13),
    fill("records-perimeters", "perimeters", record, 0.1, {minzoom: 6}),
    fill("outlines-burnt", "outlines", colour("--map-burnt"), 0.35, {filter: ["get", "is_latest"]}),
    pixels("ABI", ring(2000, 2.2, 0.05)),
    pixels("MODIS", ring(1000, 1.8, 0.22)),
    pixels("VIIRS", {radius: trueSize(375, 1.8), color: age, opacity: byZoom(9, 0.95, 13, 0.55)}),
    layer("outlines-edges", "line", "outlines", {
      color: colour("--map-outline"), width: ["case", ["get", "is_latest"], 1.4, 0.7], opacity: ["case", ["get", "is_latest"], 0.9, 0.45],
    }, {minzoom: 7}),
    layer("outlines-fronts", "line", "fronts", {color: colour("--urgent"), width: 2.5}),
    layer("records-edges", "line", "perimeters", {color: record, width: byZoom(5, 1, 10, 2)}),
    layer("records-incidents", "circle", "incidents", {radius: 3.5, opacity: 0, "stroke-color": record, "stroke-width": 2}),
  ];
}

function onTop() {
  const tone = ["match", ["get", "tone"], ...Object.keys(COLOURS).flatMap(name => [name, colour(`--${name}`)]), "gray"];
  const beside = {"icon-anchor": "left", "icon-offset": [4, 0]};
  const pin = {"icon-image": ["concat", ["get", "tone"], "|", ["get", "rank"]], "icon-anchor": "bottom", "icon-allow-overlap": true};
  return [
    names("places-county-names", "county_names", label("county")),
    names("places-road-names", "roads", label("road", {"symbol-placement": "line", "symbol-spacing": 350, "icon-rotation-alignment": "viewport"}), {minzoom: 7}),
    names("records-names", "incidents", label("fire", beside), {minzoom: 8}),
    layer("places-towns", "circle", "towns", {radius: 2, color: colour("--map-faint-name")}, {minzoom: 7}),
    names("places-town-names", "towns", label(["step", ["get", "population"], "town", 100000, "city"],
      {"icon-anchor": "top", "icon-padding": 8, "symbol-sort-key": ["-", ["get", "population"]]})),
    layer("others", "circle", "clusters", {radius: byZoom(4, 2.5, 9, 5), color: tone, "stroke-color": colour("--surface"), "stroke-width": 0.8},
      {filter: ["all", ["!", ["get", "is_listed"]], ["!=", ["get", "tone"], "quiet"]]}),
    layer("found", "circle", "found", {radius: 9, opacity: 0, "stroke-color": colour("--accent"), "stroke-width": 3}),
    layer("chosen-ring", "circle", "chosen", {radius: 9, opacity: 0, "stroke-color": colour("--text"), "stroke-width": 2}),
    names("pins", "clusters", {...pin, "symbol-sort-key": ["-", ["get", "order"]], "icon-ignore-placement": true,
      "icon-size": byZoom(2.5, 0.65, 3.5, ["step", ["get", "order"], 1, 20, 0.8])}, {filter: ["get", "is_listed"]}),
    names("chosen-pin", "chosen", {...pin, "icon-size": 1.3}),
  ];
}

export const style = nowMs => ({version: 8, sources: sources(), layers: [...ground(), ...fires(nowMs), ...onTop()]});
