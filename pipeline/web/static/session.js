// Signing in and out.

import * as address from "./address.js";
import {byId} from "./dom.js";
import {ask} from "./source.js";

const form = byId("sign-in");

async function signIn(credentials) {
  try {
    await ask("session", {method: "POST", body: credentials});
    form.reset();
    form.querySelector(".error").textContent = "";
  } catch (failure) {
    form.querySelector(".error").textContent = failure.message;
  }
}

// The token leaves the address at once, so that a link which is passed on does not hold it.
export async function useTokenInAddress() {
  const token = address.get("token");
  if (!token) return;
  address.note({token: null});
  await signIn({token});
}

export function startSession(onChange) {
  form.onsubmit = async event => {
    event.preventDefault();
    const {login, password} = Object.fromEntries(new FormData(form));
    await signIn(login.trim() ? {login, password} : {token: password});
    onChange();
  };
  byId("sign-out").onclick = () => ask("session", {method: "DELETE"}).then(onChange, onChange);
}

export function showVisitor(visitor) {
  const wasHidden = form.hidden;
  form.hidden = Boolean(visitor);
  document.body.classList.toggle("admitted", Boolean(visitor));
  byId("visitor").textContent = visitor?.name ? `${visitor.name}${visitor.role === "viewer" ? ", viewer" : ""} · ` : "";
  if (wasHidden && !visitor) form.login.focus();
}
