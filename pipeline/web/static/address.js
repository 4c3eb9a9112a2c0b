// The view is in the address, after the #. So every view has a link, and Back works.

export const AREA = ["state", "county", "near", "radius_km", "box", "in_us"];
const listeners = [];

const read = () => new URLSearchParams(location.hash.slice(1));

export const get = name => read().get(name);
export const getAll = name => read().getAll(name);
export const only = names => new URLSearchParams([...read()].filter(([name]) => names.includes(name)));

export function link(changes) {
  const values = read();
  for (const [name, value] of Object.entries(changes)) {
    values.delete(name);
    [value ?? []].flat().filter(each => each !== "").forEach(each => values.append(name, each));
  }
  return `#${values}`.replaceAll("%2F", "/").replaceAll("%2C", ",").replaceAll("%3A", ":");
}

export function go(changes, {replace = false} = {}) {
  note(changes, replace);
  listeners.forEach(listener => listener());
}

// For what is on the screen already, such as where the map has been dragged.
export const note = (changes, replace = true) => history[replace ? "replaceState" : "pushState"](null, "", link(changes));

export function onChange(listener) {
  listeners.push(listener);
  addEventListener("hashchange", listener);
}
