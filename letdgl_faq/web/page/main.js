// The workbench. This file is served in the place of the library's main.js.

import { WITH_DETAILS, setKey, state } from "./api.js";
import { compareScreen } from "./compare.js";
import { el } from "./dom.js";
import { start } from "./frame.js";
import { allSaved, loadFaq, redrawIfDeleted } from "./keeper.js";
import { addTexts, t } from "./language.js";
import { askScreen } from "./screens/ask.js";
import { correctionsScreen } from "./screens/corrections.js";
import { entriesScreen } from "./screens/entries.js";
import { historyScreen } from "./screens/history.js";
import { progressScreen } from "./screens/progress.js";
import { repliesScreen } from "./screens/replies.js";
import { reviewScreen } from "./screens/review.js";
import { startScreen } from "./screens/start.js";
import { topicsScreen } from "./screens/topics.js";
import en from "./workbench-en.js";
import zh from "./workbench-zh.js";

const SHOWING_MESSAGES = ["review", "topics", "progress", "history"];
const KEEPERS_SCREENS = {
  review: reviewScreen, topics: topicsScreen, entries: entriesScreen,
  corrections: correctionsScreen, replies: repliesScreen, progress: progressScreen, history: historyScreen,
};
const withLatestFaq = ([name, screen]) => [name, async (root) => {
  await allSaved().then(loadFaq);
  if (SHOWING_MESSAGES.includes(name)) state.readAt = state.faq.forgotten_at;
  return screen(root);
}];
const otherTabs = new BroadcastChannel("letdgl-key");

// The link that the service prints holds its key after the #, which no browser sends anywhere.
// A restart makes a new key, which the tabs that are open take without losing what is typed in them.
function takeKey(address = location.pathname) {
  if (!location.hash.startsWith("#key=")) return false;
  setKey(location.hash.slice("#key=".length));
  otherTabs.postMessage(location.hash.slice("#key=".length));
  history.replaceState(null, "", address);
  return true;
}

takeKey();
state.readAt = null;
otherTabs.onmessage = (event) => state.faq && setKey(event.data);
addEventListener("hashchange", (event) => {
  if (!takeKey(event.oldURL)) state.readAt = null;
  else if (state.faq) event.stopImmediatePropagation();
  else location.reload();
});
addEventListener("focus", () => redrawIfDeleted().catch(() => {})); // the next change tells of a fault
addTexts({ en, zh });
WITH_DETAILS.push("bad_sheet", "contradiction", "log_unavailable", "not_saved");
document.head.append(el("link", { rel: "stylesheet", href: "page/workbench.css" }));
start({
  title: () => t(state.info.faq ? "faqTitle" : "runTitle"),
  screens: () => ({
    ...(state.info?.faq && { ask: (root) => (state.faq?.entries.length === 0 ? startScreen : askScreen)(root) }),
    ...(state.info && state.faq && Object.fromEntries(Object.entries(KEEPERS_SCREENS).map(withLatestFaq))),
    ...(state.info && { compare: compareScreen }),
  }),
  async connect() {
    state.faq = null;
    if (state.info.faq) await loadFaq();
  },
  banner() {
    if (state.refusal?.code === "keeping_closed") return el("p.banner", t("error_keeping_closed"));
    return state.faq?.is_writable === false && el("p.banner", t("error_read_only"));
  },
  keyRefusals: ["wrong_key", "asking_key"],
  beforeLeaving: allSaved,
});
