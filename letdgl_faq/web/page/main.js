// The workbench. This file is served in the place of the library's main.js.

import { WITH_DETAILS, setKey, state } from "./api.js";
import { compareScreen } from "./compare.js";
import { el } from "./dom.js";
import { start } from "./frame.js";
import { allSaved, loadFaq } from "./keeper.js";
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

const KEEPERS_SCREENS = {
  review: reviewScreen, topics: topicsScreen, entries: entriesScreen,
  corrections: correctionsScreen, replies: repliesScreen, progress: progressScreen, history: historyScreen,
};
const withLatestFaq = ([name, screen]) => [name, (root) => allSaved().then(loadFaq).then(() => screen(root))];

// The link that the service prints holds its key after the #, which no browser sends anywhere.
function takeKey() {
  if (!location.hash.startsWith("#key=")) return false;
  setKey(location.hash.slice("#key=".length));
  history.replaceState(null, "", location.pathname);
  return true;
}

takeKey();
addEventListener("hashchange", () => takeKey() && location.reload());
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
