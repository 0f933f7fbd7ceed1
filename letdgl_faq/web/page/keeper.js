// The keeper's changes: sending them in order, and telling how they went.

import { get, problem, send, state } from "./api.js";
import { changeList } from "./changes.js";
import { button, byId, el, fill } from "./dom.js";
import { t } from "./language.js";
import { confirmed } from "./widgets.js";

const SECONDS_OF_GOOD_NEWS = 8;
const QUESTIONS = ["decided_otherwise", "later_work", "removes_most", "removes_entry", "silences"];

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
let hasFailed = false;

// Changes go one after another, in the order that they were made. "Saved" means that all of them were.
function sendInTurn(route, body, method) {
  hasFailed &&= unsaved > 0;
  unsaved += 1;
  byId("saving").textContent = t("saving");
  const earlier = byId("notices").querySelector(".notice:has(.problem)");
  const saved = queue.then(async () => (await send(route, { method, body })).json());
  saved.then(() => earlier?.remove(), (error) => error.code === "messages_deleted" && redrawIfDeleted());
  queue = saved.catch(() => (hasFailed = true)).then(() => {
    if (--unsaved === 0) byId("saving").textContent = hasFailed ? "" : t("saved");
  });
  return saved;
}

// It asks before it undoes someone's work, and gives null if the keeper would rather not.
export async function change(route, body, method = "POST") {
  const report = await sendInTurn(route, body, method).catch(async (error) => {
    if (!QUESTIONS.includes(error.code)) throw error;
    if (!await confirmed(t(`error_${error.code}`, error), changeList(error.changes ?? []), t("goOn"))) return null;
    if (body instanceof Blob) return sendInTurn(`${route}${route.includes("?") ? "&" : "?"}replace=true`, body, method);
    return sendInTurn(route, { ...body, replace: true }, method);
  });
  if (report?.step && state.faq.has_checks) watchChecks(report.step).catch(() => {}); // the History screen has them too
  return report;
}

export const allSaved = () => queue;
export const drafts = new Map(); // typed and not saved yet, by a name of the screen's
addEventListener("beforeunload", (event) => (unsaved || drafts.size) && event.preventDefault());

let watchedFrom = null;

// The service asks the test questions after it has saved. One notice sums up the steps since `step`.
async function watchChecks(step) {
  if (watchedFrom !== null) return;
  watchedFrom = step;
  try {
    let history;
    do {
      await new Promise((resolve) => setTimeout(resolve, 1000));
      history = await get("keeper/history?count=1");
    } while (history.is_measuring || unsaved);
    if (!history.steps[0].checks) return;
    const { steps } = await get(`keeper/history?count=${history.steps[0].step - step + 1}`);
    const checks = steps.filter((each) => each.step >= step && each.checks).map((each) => each.checks);
    const [fixed, broken] = ["fixed", "broken"].map((name) => checks.flatMap((each) => each[name].map((check) => check.query)));
    if (fixed.length || broken.length) notify(t("checksChanged", fixed.length, broken));
  } finally {
    watchedFrom = null;
  }
}

// `state.readAt` is set by a screen that shows logged messages. They go when the log is deleted elsewhere.
export async function redrawIfDeleted() {
  if (state.readAt === null || !state.faq) return;
  await loadFaq();
  if (state.readAt !== state.faq.forgotten_at) dispatchEvent(new HashChangeEvent("hashchange"));
}

export function decide(texts, entry, more) {
  const decisions = texts.map((text) => ({ text, entry: entry && { id: entry.id } }));
  return change("keeper/decisions", { decisions, forgotten_at: state.readAt, ...more });
}

export const undo = (step) => change("keeper/undo", { step });

export async function download(route) {
  const href = URL.createObjectURL(await (await send(route)).blob());
  el("a", { href, download: route.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const downloadButton = (label, route) => button(label, () => download(route).catch(notifyError));

// A notice replaces the last, but a problem stays beside good news until a later change has been saved.
export function notify(content, { stays = false } = {}) {
  const made = el("div.notice", el("div", content), button(t("close"), () => made.remove(), { kind: "quiet" }));
  if (!stays) setTimeout(() => made.remove(), 1000 * SECONDS_OF_GOOD_NEWS);
  fill(byId("notices"), !stays && byId("notices").querySelector(".notice:has(.problem)"), made);
}

export const notifyError = (error) => notify(problem(error), { stays: true });

export function notifyWithUndo(text, { step }, redraw) {
  const back = () => undo(step).then(async (done) => { if (done) { notify(t("undone")); await loadFaq(); redraw(); } }).catch(notifyError);
  notify([text, step && button(t("undo"), back, { kind: "quiet" })]);
}
