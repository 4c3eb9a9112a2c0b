// The pages beside the map.

import * as address from "./address.js";
import {dispatch} from "./dispatch.js";
import {byId, h, redraw} from "./dom.js";
import {handover} from "./handover.js";
import {quality} from "./quality.js";

// A title, what draws it, and the part whose changes it follows. A form must not be redrawn under the user's hands.
const PAGES = {handover: ["Hand-over", handover, "queue"], dispatch: ["Dispatch plan", dispatch], quality: ["Quality and workload", quality]};
let wanted;

export const pageName = () => Object.hasOwn(PAGES, address.get("view") ?? "") ? address.get("view") : "";

for (const link of document.querySelectorAll("[data-view]")) {
  link.onclick = event => {
    event.preventDefault();
    address.go({view: link.dataset.view, ...link.dataset.view && {as_of: null}});
  };
}

export async function showPage(context) {
  const name = pageName(), page = byId("page");
  document.querySelectorAll("[data-view]").forEach(link => link.setAttribute("aria-current", link.dataset.view === name && "page"));
  page.hidden = !name;
  const [title, draw, follows] = PAGES[name] ?? [];
  const key = `${address.link({map: null})} ${context.pulse.revisions[follows]}`;
  if (key === wanted) return;
  wanted = key;
  if (!name) return;
  const heading = () => h("h2", {id: "page-title"}, title);
  if (page.firstChild?.textContent !== title) redraw(page, title, () => [heading(), h("p.hint", {}, "Loading…")]);
  const content = await draw(context).catch(failure => h("p.error", {}, failure.message));
  if (key === wanted) redraw(page, key, () => [heading(), content]);
}
