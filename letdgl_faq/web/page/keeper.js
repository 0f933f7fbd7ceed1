// The keeper's changes: sending them in order, and telling how they went.

import { get, problem, send, state } from "./api.js";
import { button, byId, el } from "./dom.js";
import { t } from "./language.js";
import { confirmed } from "./widgets.js";

const SECONDS_OF_GOOD_NEWS = 6;

// `state.faq` is what /keeper/faq gives, and null without the keeper's rights.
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
