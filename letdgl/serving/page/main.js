// The page's frame: signing in, the tabs and the keyboard.

import { Refusal, allSaved, get, hasKey, loadFaq, problem, setKey, state } from "./api.js";
import { askScreen } from "./screens/ask.js";
import { compareScreen } from "./screens/compare.js";
import { correctionsScreen } from "./screens/corrections.js";
import { byId, card, el, field, fill, form, note } from "./dom.js";
import { entriesScreen } from "./screens/entries.js";
import { locale, switchLanguage, t } from "./language.js";
import { progressScreen } from "./screens/progress.js";
import { repliesScreen } from "./screens/replies.js";
import { reviewScreen } from "./screens/review.js";
import { topicsScreen } from "./screens/topics.js";

const SCREENS = {
  ask: askScreen, review: reviewScreen, topics: topicsScreen, entries: entriesScreen,
  corrections: correctionsScreen, replies: repliesScreen, progress: progressScreen, compare: compareScreen,
};
// Why the keeper's screens are not shown.
let refusal = null;

function screenNames() {
  if (state.faq) return Object.keys(SCREENS);
  const signIn = ["wrong_key", "asking_key"].includes(refusal?.code) ? ["signIn"] : [];
  if (!state.info) return signIn;
  return state.info.faq ? ["ask", "compare", ...signIn] : ["compare"];
}

async function connect() {
  Object.assign(state, { info: null, faq: null });
  refusal = null;
  try {
    state.info = await get("info");
    if (state.info.faq) await loadFaq();
  } catch (error) {
    refusal = error.code === "only_local" ? new Refusal({ code: "wrong_key" }) : error;
  }
}

function signInScreen(root) {
  const key = el("input", { type: "password", autocomplete: "current-password" });
  const name = el("input", { type: "text", autocomplete: "username", value: "letdgl", hidden: true }); // for password managers
  const status = el("div");
  async function signIn() {
    setKey(key.value.trim());
    await connect();
    if (refusal?.code !== "wrong_key") {
      history.replaceState(null, "", "#ask");
      return show();
    }
    setKey(null);
    fill(status, problem(refusal));
  }
  fill(root, card(el("h2", t("tab_signIn")), form(signIn, name, field(t("key"), key, t("keyHint")), status, el("button.main", t("tab_signIn")))));
  key.focus();
}

async function show() {
  const names = screenNames();
  const name = names.find((each) => `#${each}` === location.hash) ?? names[0];
  document.documentElement.lang = locale();
  byId("title").textContent = state.info ? t(state.info.faq ? "faqTitle" : "runTitle") : "";
  document.title = `letdgl ${byId("title").textContent}`;
  byId("language").textContent = t("otherLanguage");
  Object.assign(byId("leave"), { textContent: t("signOut"), hidden: !(hasKey() && state.info) });
  byId("saving").textContent &&= "";
  fill(byId("tabs"), names.length > 1 && names.map((each, index) => (
    el("a", { href: `#${each}`, ariaCurrent: each === name ? "page" : null, title: `Alt+${index + 1}` }, t(`tab_${each}`))
  )));
  // A screen draws into an element of its own, so a late reply cannot draw over the next screen.
  const root = el("div", note(t("loading")));
  const isClosed = refusal?.code === "keeping_closed";
  fill(byId("screen"), state.faq?.is_writable === false && el("p.banner", t("error_read_only")),
    isClosed && el("p.banner", t("error_keeping_closed")),
    refusal && !isClosed && !names.includes("signIn") && problem(refusal), name && root);
  try {
    if (state.faq && !["ask", "compare"].includes(name)) await allSaved().then(loadFaq);
    await { ...SCREENS, signIn: signInScreen }[name]?.(root);
  } catch (error) {
    fill(root, problem(error));
  }
}

addEventListener("keydown", (event) => {
  if (event.isComposing || event.repeat || event.ctrlKey || event.metaKey || document.querySelector("dialog")) return;
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping && event.key === "Escape") event.target.blur(); // so that the keys work again
  let target;
  if (event.altKey) {
    target = byId("tabs").children[event.code.replace("Digit", "") - 1];
  } else if (!isTyping) {
    target = event.key === "/" ? byId("screen").querySelector("input[type=search], input[type=text]")
      : [...document.querySelectorAll("[aria-keyshortcuts]")].find((each) => each.getAttribute("aria-keyshortcuts") === event.key.toUpperCase());
  }
  if (!target) return;
  event.preventDefault();
  if (target.matches("input:not([type=checkbox])")) target.focus();
  else target.click();
});
addEventListener("hashchange", show);
byId("language").onclick = () => { switchLanguage(); show(); };
byId("leave").onclick = async () => { await allSaved(); setKey(null); location.reload(); };
connect().then(show);
