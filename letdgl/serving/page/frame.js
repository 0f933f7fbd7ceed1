// The page's frame: signing in, the tabs and the keyboard.

import { Refusal, get, hasKey, problem, setKey, state } from "./api.js";
import { compareScreen } from "./compare.js";
import { byId, card, el, field, fill, form, note } from "./dom.js";
import { locale, switchLanguage, t } from "./language.js";

// An application's main.js gives `start` its own version of any of these.
const page = {
  title: () => t("runTitle"),
  screens: () => (state.info ? { compare: compareScreen } : {}),
  connect: async () => {},
  banner: () => null,
  keyRefusals: ["wrong_key"],
  beforeLeaving: async () => {},
};

async function connect() {
  Object.assign(state, { info: null, refusal: null });
  try {
    state.info = await get("info");
    await page.connect();
  } catch (error) {
    state.refusal = error.code === "only_local" ? new Refusal({ code: "wrong_key" }) : error;
  }
}

function signInScreen(root) {
  const key = el("input", { type: "password", autocomplete: "current-password" });
  const name = el("input", { type: "text", autocomplete: "username", value: "letdgl", hidden: true }); // for password managers
  const status = el("div");
  async function signIn() {
    setKey(key.value.trim());
    await connect();
    if (state.refusal?.code !== "wrong_key") {
      history.replaceState(null, "", location.pathname);
      return show();
    }
    setKey(null);
    fill(status, problem(state.refusal));
  }
  fill(root, card(el("h2", t("tab_signIn")), form(signIn, name, field(t("key"), key, t("keyHint")), status, el("button.main", t("tab_signIn")))));
  key.focus();
}

async function show() {
  const needsKey = page.keyRefusals.includes(state.refusal?.code);
  const screens = { ...page.screens(), ...(needsKey && { signIn: signInScreen }) };
  const names = Object.keys(screens);
  const name = names.find((each) => `#${each}` === location.hash) ?? names[0];
  document.documentElement.lang = locale();
  byId("title").textContent = state.info ? page.title() : "";
  document.title = `letdgl ${byId("title").textContent}`;
  byId("language").textContent = t("otherLanguage");
  Object.assign(byId("leave"), { textContent: t("signOut"), hidden: !(hasKey() && state.info) });
  byId("saving").textContent &&= "";
  fill(byId("tabs"), names.length > 1 && names.map((each, index) => (
    el("a", { href: `#${each}`, ariaCurrent: each === name ? "page" : null, title: `Alt+${index + 1}` }, t(`tab_${each}`))
  )));
  // A screen draws into an element of its own, so a late reply cannot draw over the next screen.
  const root = el("div", note(t("loading")));
  fill(byId("screen"), page.banner() || (state.refusal && !needsKey && problem(state.refusal)), name && root);
  try {
    await screens[name]?.(root);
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

export function start(application = {}) {
  Object.assign(page, application);
  addEventListener("hashchange", show);
  byId("language").onclick = () => { switchLanguage(); show(); };
  byId("leave").onclick = async () => { await page.beforeLeaving(); setKey(null); location.reload(); };
  connect().then(show);
}
