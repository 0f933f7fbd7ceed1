// The explorer. All of a view is in the page's address, and all that is shown follows from that one view.

import { address, counted, link, pairCard, wordCard } from "./cards.js";
import { byId, clipped, el, fill, note } from "./dom.js";
import { downloadButton, pairTable, wordRows, wordTable } from "./lists.js";
import { openStore } from "./store.js";

const PAIRS_A_PAGE = 20, WORDS_A_PAGE = 100;
const MOST_LABELS = 100; // grades may have thousands of values
// The settings that have no control of their own.
const CHIPS = {
  pair: "pair", copies: "copies of pair", word: "the word", sememe: "the sememe", differ: "split differently by", differing: "differing in",
  tokens_per_text: "tokens in a text:", words_per_text: "words in a text:", senses_per_word: "senses of a word:", nodes_per_pair: "nodes:",
};
const WORD_MENUS = { words: [["all", "All words"], ["unknown", "Words without senses"]] };

function explore(store) {
  const current = () => Object.fromEntries(new URLSearchParams((location.hash || store.opening).slice(1)));
  const changed = (view, settings) => ({ ...view, summary: "", ...settings, page: 1 });
  const go = (view) => (location.hash = address(view));
  const pairMenus = {
    only: [["", `All ${store.noun}s`], ...Object.entries(store.marks)],
    label: [["", "Any label"], ...store.labels.slice(0, MOST_LABELS)],
    segmenter: [["", "Any segmenter"], ...(store.segmenters.length > 1 ? store.segmenters.map((name) => [name, `A word that only ${name} gives`]) : [])],
    sort: Object.entries(store.orders).map(([name, title]) => [name === store.default_order ? "" : name, title]),
  };
  const selects = Object.entries({ ...pairMenus, ...WORD_MENUS }).filter(([, options]) => options.length > 1)
    .map(([name, options]) => el("select", { name, ariaLabel: name }, options.map(([value, title]) => el("option", { value }, title))));

  // Gives what else a search may mean, each as its settings and its title.
  function readings(typed) {
    const wanted = store.fold(typed), number = /^(?:#|pair )?(\d+)$/.exec(wanted)?.[1];
    return [
      number && store.number.includes(+number) && [{ pair: String(+number) }, `Pair ${+number}`],
      store.foldedWords.includes(wanted) && [{ word: typed }, `As a whole word: ${clipped(typed, 30)}`],
      store.foldedSememes.some((names) => names.includes(wanted)) && [{ sememe: typed }, `As a sememe: ${clipped(typed, 30)}`],
      ...pairMenus.segmenter.slice(1).filter(([name]) => name === wanted).map(([segmenter, title]) => [{ segmenter }, title]),
      ...store.labels.filter(([key]) => [key, `label ${key}`].includes(typed)).map(([label, title]) => [{ label }, `With ${title}`]),
    ].filter(Boolean);
  }

  function showPairs(typedView) {
    const typed = typedView.find?.trim(), others = typed ? readings(typed) : [];
    // Only where no text of the whole page holds the search is it read in the next way. The filters stay.
    const [reading, readAs] = (others.length && !store.holdsText(typed) && others.shift()) || [];
    const search = reading ?? (typed && { find: typed }), view = { ...typedView, find: "", ...search };
    const found = store.find(view), nUnfiltered = search && !found.length && store.find(search).length, wordTest = store.wordTest(view);
    fill(byId("chips"), Object.entries(CHIPS).map(([name, title]) => view[name] && link("a", changed(view, { [name]: "" }), `${title} ${clipped(view[name], 30)} ✕`)),
      reading && el("span", `No text holds it. Showing: ${readAs}`), others.map(([settings, title]) => link("a", changed(view, { find: "", ...settings }), title)));
    fill(byId("cards"), view.word && wordCard(store, view.word),
      !found.length && note("Nothing on this page fits. ", nUnfiltered > 0 && link("a", search, `Without the filters: ${counted(nUnfiltered, store.noun)}`)),
      showList(view, found, PAIRS_A_PAGE, counted(store.number.length, store.noun), () => pairTable(store, found)).map((at) => pairCard(store, at, view, wordTest)));
  }

  function showWords(view) {
    const found = store.findWords(view);
    fill(byId("chips"));
    fill(byId("cards"), wordRows(store, showList(view, found, WORDS_A_PAGE, counted(store.vocabulary.length, "word"), () => wordTable(store, found))));
  }

  // Shows a list's menus, count, download and pages, and gives the items of its page.
  function showList(view, found, perPage, ofAll, table) {
    for (const select of selects) {
      select.hidden = Object.hasOwn(WORD_MENUS, select.name) !== Boolean(view.words);
      select.value = select.name === "sort" && view.sort === store.default_order ? "" : view[select.name] ?? "";
      select.onchange = () => go(changed(view, { [select.name]: select.value }));
    }
    byId("found").value = `${found.length.toLocaleString("en")} of ${ofAll}`;
    fill(byId("download"), found.length > 0 && downloadButton(`${view.words ? "word" : store.noun}s.csv`, table));
    const nPages = Math.ceil(found.length / perPage), page = Math.min(Math.max(Math.floor(+view.page) || 1, 1), nPages);
    const field = el("input", { type: "number", min: 1, max: nPages, value: page, onchange: () => go({ ...view, page: field.value }) });
    fill(byId("paging"), page > 1 && link("a", { ...view, page: page - 1 }, "Previous"), nPages > 1 && el("label.note", "Page ", field, ` of ${nPages.toLocaleString("en")}`),
      page < nPages && link("a", { ...view, page: page + 1 }, "Next"));
    return found.slice((page - 1) * perPage, page * perPage);
  }

  // Each entry of the history has a key, under which its place on the page is kept for Back.
  const places = new Map();
  function show() {
    const view = current(), tab = "summary" in view ? 0 : view.words ? 2 : 1, place = places.get(history.state) ?? 0;
    if (history.state === null) history.replaceState(Math.random(), "");
    byId("summary").hidden = tab !== 0;
    byId("pairs").hidden = tab === 0;
    document.querySelector("#pairs .legend").hidden = tab !== 1;
    document.querySelectorAll(".tabs a").forEach((each, index) => (each.ariaCurrent = index === tab ? "page" : null));
    if (byId("search").value !== (view.find ?? "")) byId("search").value = view.find ?? "";
    byId("found").value = "";
    if (tab !== 0) (view.words ? showWords : showPairs)(view);
    scrollTo(0, place);
  }

  fill(byId("filters"), selects, el("span", { id: "download" }));
  byId("search").oninput = (event) => {
    // The first letter is a step that Back undoes, and the others only change it.
    history[current().find ? "replaceState" : "pushState"](null, "", address(changed(current(), { find: event.target.value })));
    show();
  };
  history.scrollRestoration = "manual";
  for (const event of ["scroll", "click"]) addEventListener(event, () => history.state && places.set(history.state, scrollY));
  addEventListener("hashchange", show);
  byId("search").disabled = false;
  show();
}

if (byId("packed")) {
  openStore(JSON.parse(byId("packed").textContent)).then(explore).catch((error) => {
    byId("found").value = `The pairs cannot be read (${error.message}). The file may be cut short, or the browser too old.`;
  });
}
