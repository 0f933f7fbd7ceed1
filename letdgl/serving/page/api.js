// Talking to the service, and telling the keeper how it went.

import { button, byId, confirmed, el, more } from "./dom.js";
import { has, t } from "./language.js";

const KEY = "letdgl-key";
const SECONDS_OF_GOOD_NEWS = 6;
// These have a cause that only the service's own message names.
const WITH_DETAILS = ["refused", "invalid", "bad_sheet", "contradiction", "log_unavailable", "not_saved"];

// `faq` is what /keeper/faq gives, and null without the keeper's rights.
export const state = { info: null, faq: null };

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => (key === null ? sessionStorage.removeItem(KEY) : sessionStorage.setItem(KEY, key));

export class Refusal extends Error {
  constructor(content) {
    super(content.message);
    Object.assign(this, content);
  }
}

async function send(route, { method = "GET", body } = {}) {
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

export async function loadFaq() {
  state.faq = await get("keeper/faq");
}

// For a route that first reads the new messages. It gives null once `status` has left the page.
export async function study(route, status) {
  do {
    const content = await get(route);
    if (!content.unread) return content;
    status.textContent = t("reading", content.unread);
  } while (status.isConnected);
  return null;
}

let queue = Promise.resolve();
let unsaved = 0;

// Changes go one after another, in the order that they were made.
export function change(route, body, method = "POST") {
  unsaved += 1;
  byId("saving").textContent = t("saving");
  const saved = queue.then(async () => (await send(route, { method, body })).json());
  const settled = (text) => () => { if (--unsaved === 0) byId("saving").textContent = text; };
  queue = saved.then(settled(t("saved")), settled(""));
  return saved;
}

export const allSaved = () => queue;
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

// Asks before it replaces an earlier decision, and gives null if the keeper would rather not.
export async function changeDecisions(route, body, text) {
  const report = await change(route, body).catch(async (error) => {
    if (error.code !== "decided_otherwise") throw error;
    const replace = await confirmed(t("error_decided_otherwise"), text, t("replaceDecision"));
    return replace ? change(route, { ...body, replace }) : null;
  });
  const { fixed = [], broken = [] } = report?.checks ?? {};
  if (fixed.length || broken.length) {
    notify(t("checksChanged", fixed.length, broken.map((check) => check.query)), { stays: broken.length > 0 });
  }
  return report;
}

export const nameOf = (entry) => ({ question: entry.question ?? entry.wordings[0], answer: entry.answer });

export function decide(texts, entry) {
  const decisions = texts.map((text) => ({ text, entry: entry && nameOf(entry) }));
  return changeDecisions("keeper/decisions", { decisions }, texts.join("\n"));
}

export async function download(route) {
  const href = URL.createObjectURL(await (await send(route)).blob());
  el("a", { href, download: route.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const downloadButton = (label, route) => button(label, () => download(route).catch(notifyError));

export function problem(error) {
  const isKnown = has(`error_${error.code}`);
  const showsDetails = error.message && (!isKnown || WITH_DETAILS.includes(error.code));
  return el("div.problem", { role: "alert" }, el("p", t(isKnown ? `error_${error.code}` : "error_refused", error)),
    showsDetails && more(t("details"), el("p.typed", { lang: "en" }, error.message)));
}

export function notify(content, { stays = false } = {}) {
  const made = el("div.notice", el("div", content), button(t("close"), () => made.remove(), { kind: "quiet" }));
  if (!stays) {
    byId("notices").querySelector(".passing")?.remove();
    made.classList.add("passing");
    setTimeout(() => made.remove(), 1000 * SECONDS_OF_GOOD_NEWS);
  }
  byId("notices").append(made);
}

export const notifyError = (error) => notify(problem(error), { stays: true });
