// Pins and names, drawn on a canvas when the map asks for them. So the map needs no font files.

const SCALE = 2, HALO = 3;
const TYPE = {
  city: ["600 13px", "--map-name"], town: ["12px", "--map-name"], county: ["italic 11px", "--map-faint-name"],
  road: ["600 10px", "--map-faint-name"], fire: ["600 11px", "--map-record"],
};
const PIN = {radius: 11, tip: 7};

export const colour = name => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

const font = weightAndSize => `${weightAndSize} ${colour("--font")}`;
const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});

function image(width, height, draw) {
  Object.assign(pen.canvas, {width: SCALE * Math.ceil(width), height: SCALE * Math.ceil(height)});
  pen.scale(SCALE, SCALE);
  Object.assign(pen, {textAlign: "center", textBaseline: "middle", lineJoin: "round"});
  draw();
  return pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
}

function name(kind, words) {
  const [type, ink] = TYPE[kind];
  pen.font = font(type);
  const width = Math.min(pen.measureText(words).width, 240) + 2 * HALO, height = 20;
  return image(width, height, () => {
    Object.assign(pen, {font: font(type), lineWidth: HALO, strokeStyle: colour("--map-land"), fillStyle: colour(ink)});
    pen.strokeText(words, width / 2, height / 2, width - 2 * HALO);
    pen.fillText(words, width / 2, height / 2, width - 2 * HALO);
  });
}

function pin(tone, rank) {
  const {radius, tip} = PIN, middle = radius + 2, opening = 0.55;
  return image(2 * middle, 2 * middle + tip, () => {
    pen.arc(middle, middle, radius, Math.PI / 2 + opening, Math.PI / 2 - opening);
    pen.lineTo(middle, middle + radius + tip);
    pen.closePath();
    Object.assign(pen, {fillStyle: colour(`--${tone}`), strokeStyle: colour("--surface"), lineWidth: 1.5});
    pen.fill();
    pen.stroke();
    Object.assign(pen, {font: font(`700 ${rank.length > 2 ? 10 : 12}px`), fillStyle: colour("--on-tone")});
    pen.fillText(rank, middle, middle + 0.5);
  });
}

// An image's id is its kind and its words: "town|Paradise", or "urgent|3" for a pin.
export function drawMissingImages(map) {
  map.on("styleimagemissing", ({id}) => {
    const [, kind, words] = id.match(/^(\w+)\|(.*)$/s);
    map.addImage(id, kind in TYPE ? name(kind, words) : pin(kind, words), {pixelRatio: SCALE});
  });
}
