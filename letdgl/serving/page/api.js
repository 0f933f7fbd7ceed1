// Talking to the service, and wording its refusals.

import { el, more } from "./dom.js";
import { has, t } from "./language.js";

const KEY = "letdgl-key";
// These have a cause that only the service's own message names.
export const WITH_DETAILS = ["refused", "invalid"];

// `info` is what /info gives, and `refusal` is why the page could not connect.
export const state = { info: null, refusal: null };

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => (key === null ? sessionStorage.removeItem(KEY) : sessionStorage.setItem(KEY, key));

export class Refusal extends Error {
  constructor(content) {
    super(content.message);
    Object.assign(this, content);
  }
}

export async function send(route, { method = "GET", body } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  // A header holds bytes, and a key may be any text.
  if (hasKey()) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem(KEY)))}`;
  // A page opened as user:password@host may not fetch a relative address.
  const address = new URL(route, location.origin + location.pathname);
  const response = await fetch(address, { method, headers, body: isJson ? JSON.stringify(body) : body })
    .catch(() => { throw new Refusal({ code: "unreachable" }); });
  if (response.ok) return response;
  throw new Refusal(await response.json().catch(() => ({ message: `HTTP ${response.status}` })));
}

export const get = async (route) => (await send(route)).json();
export const post = async (route, body) => (await send(route, { method: "POST", body })).json();

export function problem(error) {
  const isKnown = has(`error_${error.code}`);
  const showsDetails = error.message && (!isKnown || WITH_DETAILS.includes(error.code));
  return el("div.problem", { role: "alert" }, el("p.typed", t(isKnown ? `error_${error.code}` : "error_refused", error)),
    showsDetails && more(t("details"), el("p.typed", { lang: "en" }, error.message)));
}
