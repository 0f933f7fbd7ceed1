// The explorer. All of a view is in the page's address, so a link to it is all that anything needs.

import { address, counted, link, pairCard, wordCard } from "./cards.js";
import { byId, clipped, el, fill, note } from "./dom.js";
import { openStore } from "./store.js";

const PAIRS_A_PAGE = 20;
const MOST_LABELS = 100; // grades may have thousands of values
// The settings that have no control of their own.
const CHIPS = {
  pair: "pair", copies: "copies of pair", word: "the word", sememe: "the sememe", differ: "split differently by",
  tokens_per_text: "tokens in a text:", words_per_text: "words in a text:", senses_per_word: "senses of a word:", nodes_per_pair: "nodes:",
};

function explore(store) {
  const current = () => Object.fromEntries(new URLSearchParams((location.hash || store.opening).slice(1)));
  const changed = (settings) => ({ ...current(), summary: "", ...settings, page: 1 });
  const menus = {
    only: [["", `All ${store.noun}s`], ...Object.entries(store.marks)],
    label: [["", "Any label"], ...store.labels.slice(0, MOST_LABELS)],
    segmenter: [["", "Any segmenter"], ...(store.segmenters.length > 1 ? store.segmenters.map((name) => [name, `A word that only ${name} gives`]) : [])],
    sort: Object.entries(store.orders).map(([name, title]) => [name === store.default_order ? "" : name, title]),
  };
  const selects = Object.entries(menus).filter(([, options]) => options.length > 1).map(([name, options]) => el("select",
    { name, ariaLabel: name, onchange: (event) => (location.hash = address(changed({ [name]: event.target.value }))) },
    options.map(([value, title]) => el("option", { value }, title))));

  // What else a search may mean.
  function readings(typed) {
    const wanted = store.fold(typed), to = (settings, title) => link("a", changed({ find: "", ...settings }), title);
    const number = /^(?:#|pair )?(\d+)$/.exec(wanted)?.[1];
    return [
      number && store.number.includes(+number) && link("a", { pair: +number }, `Pair ${+number}`),
      store.foldedWords.includes(wanted) && to({ word: typed }, `As a whole word: ${clipped(typed, 30)}`),
      store.foldedSememes.some((names) => names.includes(wanted)) && to({ sememe: typed }, `As a sememe: ${clipped(typed, 30)}`),
      menus.segmenter.slice(1).filter(([name]) => name === wanted).map(([segmenter, title]) => to({ segmenter }, title)),
      store.labels.filter(([key]) => [key, `label ${key}`].includes(typed)).map(([label, title]) => to({ label }, `With ${title}`)),
    ].flat().filter(Boolean);
  }

  function show() {
    const view = current(), isSummary = "summary" in view;
    byId("summary").hidden = !isSummary;
    byId("pairs").hidden = isSummary;
    document.querySelectorAll(".tabs a").forEach((tab, index) => (tab.ariaCurrent = isSummary === !index ? "page" : null));
    if (byId("search").value !== (view.find ?? "")) byId("search").value = view.find ?? "";
    byId("found").value = "";
    if (isSummary) return;

    const others = view.find?.trim() ? readings(view.find.trim()) : [];
    let found = store.find(view), shown = view;
    if (!found.length && others.length) { // no text holds it, so it is read in the next way
      shown = Object.fromEntries(new URLSearchParams(others[0].hash.slice(1)));
      found = store.find(shown);
      others[0] = el("span", `No text holds it. Showing: ${others[0].textContent}`);
    }
    const nPages = Math.ceil(found.length / PAIRS_A_PAGE), page = Math.min(Math.max(Math.floor(+view.page) || 1, 1), nPages);
    const wordTest = store.wordTest(shown);
    for (const select of selects) select.value = view[select.name] === store.default_order ? "" : view[select.name] ?? "";
    byId("found").value = `${found.length.toLocaleString("en")} of ${counted(store.number.length, store.noun)}`;
    fill(byId("chips"), Object.entries(CHIPS).map(([name, title]) => view[name] && link("a", changed({ [name]: "" }), `${title} ${clipped(view[name], 30)} ✕`)), others);
    fill(byId("cards"), shown.word && wordCard(store, shown.word), !found.length && note("Nothing on this page fits."),
      found.slice((page - 1) * PAIRS_A_PAGE, page * PAIRS_A_PAGE).map((at) => pairCard(store, at, shown, wordTest)));
    fill(byId("paging"), page > 1 && link("a", { ...view, page: page - 1 }, "Previous"), nPages > 1 && note(`Page ${page.toLocaleString("en")} of ${nPages.toLocaleString("en")}`),
      page < nPages && link("a", { ...view, page: page + 1 }, "Next"));
  }

  fill(byId("filters"), selects);
  byId("search").oninput = (event) => {
    // The first letter is a step that Back undoes, and the others only change it.
    history[current().find ? "replaceState" : "pushState"](null, "", address(changed({ find: event.target.value })));
    show();
    scrollTo(0, 0);
  };
  addEventListener("hashchange", () => { show(); if (byId("summary").hidden) scrollTo(0, 0); });
  byId("search").disabled = false;
  show();
}

if (byId("packed")) {
  openStore(JSON.parse(byId("packed").textContent)).then(explore).catch((error) => {
    byId("found").value = `The pairs cannot be read (${error.message}). The file may be cut short, or the browser too old.`;
  });
}
