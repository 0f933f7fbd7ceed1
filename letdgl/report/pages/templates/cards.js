// A pair, and a word, as the explorer shows them.

import { clipped, el, note, visible } from "./dom.js";
import { lattice } from "./lattice.js";

const EXAMPLES = 3;

export const address = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value || value === 0))}`;
export const link = (name, view, ...children) => el(name, { href: address(view) }, ...children);
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function pairCard(store, at, view, wordTest) {
  const number = store.number[at], explained = store.explained[number], [label, labelName] = store.labels[store.label[at]];
  const sides = ["a", "b"].map((side, index) => {
    const { text, words, edges } = explained?.[side] ?? store.text(store.members[2 * at + index], wordTest);
    const describe = (word) => ({ term: -(word.cost ?? 0), isFound: word.isFound, tags: Object.values(word.annotations).filter((value) => typeof value === "string") });
    const panel = (word) => wordDetails(store, word, text, `from ${word.segmenters.join(", ") || "no segmenter"} · characters ${word.start}:${word.end}${annotationsOf(word, words)}`);
    const rest = store.is_cut[store.members[2 * at + index]] && [...text].length - Math.max(...words.map((word) => word.end));
    return [el("p.typed", el("b", side.toUpperCase()), el("bdi.text", { lang: "zh-Hans" }, highlighted(text, view.find && store.hit(text, view.find)))),
      lattice(words, { edges, describe, panel, unread: rest > 0 && `… ${rest.toLocaleString("en")} more` })];
  });
  const title = el("h3", link("a", { pair: number }, `Pair ${number}`), link(label === "1" ? "a.tag.good" : "a.tag", { label }, visible(labelName)), tags(store, at, view));
  const why = [...(explained?.why ?? []), store.reasons?.[number]].filter(Boolean);
  return el("article.card.pair", { id: `pair-${number}` }, title, why.length > 0 && el("ul.why", why.map((line) => el("li", visible(line)))), sides, leak(store, number));
}

function highlighted(text, hit) {
  return hit ? [visible(text.slice(0, hit[0])), el("mark", visible(text.slice(...hit))), visible(text.slice(hit[1]))] : visible(text);
}

function leak(store, number) {
  const other = store.overlaps?.[number];
  return other && el("p.note.leak", visible(`Pair ${other.pair} of ${store.other_cache}, ${other.described}: `), other.texts.map((text) => [el("bdi", clipped(text, 200)), "\u3000"]));
}

function annotationsOf(word, words) {
  const shown = (value) => (Array.isArray(value) ? value.map((other) => `→${words[other]?.text}`).join(" ") : String(value ?? ""));
  return Object.entries(word.annotations).filter(([, value]) => shown(value)).map(([name, value]) => visible(` · ${name}: ${shown(value)}`)).join("");
}

function tags(store, at, view) {
  const first = store.first_occurrence[at], has = (mark) => Boolean(store[`mark:${mark}`]?.[at]);
  const value = Math.abs(store[`order:${view.sort}`]?.[at]), share = `${Math.round(100 * value)}%`;
  const sorted = { disagreement: `${share} of words disputed`, coverage: `${share} of words have a sense`, shared: `${share} of characters shared`, length: `${value} tokens`, suspicion: `suspicion ${value.toFixed(2)}` };
  return [
    store.tags && el("span.tag.bad", visible(store.tags[at])),
    has("conflicts") && link("a.tag.bad", { copies: first }, "conflicting labels"),
    has("duplicates") && link("a.tag.warning", { copies: first }, `repeats pair ${first}`),
    has("overlap") && el("span.tag.bad", has("contradicted") ? "another label in the other cache" : "also in the other cache"),
    has("changed") && el("span.tag.warning", "differs in the other cache"),
    has("truncated") && el("span.tag.warning", "truncated"),
    Object.hasOwn(sorted, view.sort) && el("span.tag", sorted[view.sort]),
  ];
}

export function wordDetails(store, word, ownText, origin) {
  const form = word.form ?? word.text, holds = store.textsWith(store.wordTest({ word: form }));
  const nPairs = store.number.reduce((sum, _, at) => sum + (holds[store.members[2 * at]] | holds[store.members[2 * at + 1]]), 0);
  const examples = ownText ? store.texts.filter((text, index) => holds[index] && text !== ownText).slice(0, EXAMPLES) : [];
  const sememe = (name) => link("a", { sememe: name }, visible(name));
  return [
    el("p", el("bdi.name", clipped(word.text, 100)), " ", el("span.note", { lang: "en" }, `${word.senses.length ? counted(word.senses.length, "sense") : "no senses"} · ${origin}`)),
    word.senses.length > 0 && el("ol", word.senses.map((sense) => el("li.sememes", sense.flatMap((name) => [sememe(name), " "])))),
    ownText && note(link("a.uses", { word: form }, `In ${counted(nPairs, "pair")}`), examples.length ? ", such as: " : "", examples.map((text) => [el("bdi", clipped(text, 40)), "\u3000"])),
  ];
}

// What a view of one word shows above its pairs.
export function wordCard(store, form) {
  const entry = store.foldedWords.indexOf(store.fold(form)), uses = {};
  if (entry < 0) return null;
  const isIt = store.wordTest({ word: form });
  for (const text of store.members) {
    for (let at = store.firstWord[text]; at < store.firstWord[text + 1]; at++) {
      if (!isIt(at)) continue;
      for (const [name, bit] of Object.entries(store.source_bits)) if (store.sources[at] & bit) uses[name] = (uses[name] ?? 0) + 1;
    }
  }
  const origin = Object.entries(uses).map(([name, n]) => `${counted(n, "time")} from ${name}`).join(", ");
  return el("section.panel", wordDetails(store, { text: store.vocabulary[entry][0], senses: store.sensesOf(entry) }, null, origin));
}
