// A plain map of the listed clusters. It stands in until MapLibre has drawn, which takes seconds without a graphics
// card, and for good where there is no WebGL.

import * as address from "./address.js";
import {byId, redraw, svg} from "./dom.js";
import {snapshot} from "./source.js";
import {standing} from "./words.js";

// As in MapLibre, so that the two pictures lie on one another.
const WORLD_DOTS = 512, MOST_PINS = 100;
const outlines = snapshot?.sketch ?? fetch("/static/sketch.json").then(reply => reply.json()).catch(() => ({features: []}));

const mercator = ([longitude, latitude]) =>
  [WORLD_DOTS * longitude / 360, -WORLD_DOTS * Math.asinh(Math.tan(latitude * Math.PI / 180)) / (2 * Math.PI)];

// The view is a camera, or bounds with their padding and greatest zoom.
function projection({center, zoom, bounds, fitBoundsOptions: fit}, width, height) {
  let [x, y] = center ? mercator(center) : [], scale = 2 ** zoom;
  if (bounds) {
    const [left, bottom] = mercator(bounds.slice(0, 2)), [right, top] = mercator(bounds.slice(2));
    [x, y] = [(left + right) / 2, (top + bottom) / 2];
    scale = Math.min((width - 2 * fit.padding) / (right - left), (height - 2 * fit.padding) / (bottom - top), 2 ** fit.maxZoom);
  }
  return point => mercator(point).map((along, axis) => ((along - [x, y][axis]) * scale + [width, height][axis] / 2).toFixed(1));
}

export async function showSketch(view, rows) {
  const {features} = await outlines, frame = byId("sketch"), {clientWidth: width, clientHeight: height} = byId("map");
  const pins = rows.slice(0, MOST_PINS).reverse(), onScreen = projection(view, width, height);
  const lines = ({type, coordinates}) => ({LineString: [coordinates], MultiPolygon: coordinates.flat()})[type] ?? coordinates;
  const path = kind => features.filter(feature => feature.properties.kind === kind)
    .flatMap(feature => lines(feature.geometry)).map(line => `M${line.map(onScreen).join("L")}`).join("");
  redraw(frame, [view, pins, width, height], () => svg("svg", {width, height},
    ["land", "lake", "state", "country"].map(kind => svg("path", {class: kind, d: path(kind)})),
    pins.map(row => svg("g", {
      class: standing(row).colour, transform: `translate(${onScreen([row.longitude, row.latitude])})`,
      onclick: () => address.go({cluster: row.cluster_id}),
    }, svg("circle", {r: 10}), svg("text", {y: 4}, row.needs_review && row.rank))),
  ));
}
