// Building the page. Strings only ever become text, never markup.

export const byId = id => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "style") Object.entries(value).forEach(pair => element.style.setProperty(...pair));
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = children => children.flat(Infinity).filter(child => child != null && child !== false && child !== "");

// As in h("p.hint", {id: "x"}, "text"). Children that are null or false are left out.
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = filled(document.createElement(tag), attributes, children);
  element.classList.add(...classes);
  return element;
}

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const drawnFrom = new WeakMap();

// Draws again only if the data differs. The focus goes back to the control that has the same data-key.
export function redraw(parent, data, children) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(parent) === text) return;
  drawnFrom.set(parent, text);
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present([children()]));
  if (focused) parent.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({preventScroll: true});
}

export const button = (label, onclick, selector = "button") => h(selector, {type: "button", "data-key": label, onclick}, label);

// Columns are [heading, cell of a row, class].
export function table(caption, columns, rows) {
  const cells = (tag, content) => columns.map(column => h(tag, {class: column[2], "data-heading": column[0]}, content(column)));
  return h("div.table", {tabindex: 0, role: "group", "aria-label": caption}, h("table", {},
    h("thead", {}, h("tr", {}, cells("th", ([heading]) => heading))),
    h("tbody", {}, rows.map(row => h("tr", {}, cells("td", ([, cell]) => cell(row))))),
  ));
}

// What this browser keeps between visits. A private window may refuse.
export function remembered(name, value) {
  try {
    if (value !== undefined) localStorage.setItem(`firesift.${name}`, JSON.stringify(value));
    return JSON.parse(localStorage.getItem(`firesift.${name}`));
  } catch {
    return value ?? null;
  }
}
