// The workbench. This file is served in the place of the library's main.js.

import { WITH_DETAILS, state } from "./api.js";
import { compareScreen } from "./compare.js";
import { el } from "./dom.js";
import { start } from "./frame.js";
import { allSaved, loadFaq } from "./keeper.js";
import { addTexts, t } from "./language.js";
import { askScreen } from "./screens/ask.js";
import { correctionsScreen } from "./screens/corrections.js";
import { entriesScreen } from "./screens/entries.js";
import { progressScreen } from "./screens/progress.js";
import { repliesScreen } from "./screens/replies.js";
import { reviewScreen } from "./screens/review.js";
import { topicsScreen } from "./screens/topics.js";
import en from "./workbench-en.js";
import zh from "./workbench-zh.js";

const KEEPERS_SCREENS = {
  review: reviewScreen, topics: topicsScreen, entries: entriesScreen,
  corrections: correctionsScreen, replies: repliesScreen, progress: progressScreen,
};
const withLatestFaq = ([name, screen]) => [name, (root) => allSaved().then(loadFaq).then(() => screen(root))];

addTexts({ en, zh });
WITH_DETAILS.push("bad_sheet", "contradiction", "log_unavailable", "not_saved");
document.head.append(el("link", { rel: "stylesheet", href: "page/workbench.css" }));
start({
  title: () => t(state.info.faq ? "faqTitle" : "runTitle"),
  screens: () => ({
    ...(state.info?.faq && { ask: askScreen }),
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
