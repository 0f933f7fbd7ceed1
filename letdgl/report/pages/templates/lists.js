// The list of words, and any list as a CSV file.

import { link } from "./cards.js";
import { button, clipped, el, note, visible } from "./dom.js";

// As in `delimited.py`, which takes the apostrophe off again.
const FORMULA_START = /^'*\s*[=+\-@]/, PLAIN_NUMBER = /^'*\s*[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?\s*$/;
const csvCell = (text) => `"${FORMULA_START.test(text) && !PLAIN_NUMBER.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
const sensesText = (store, entry) => store.sensesOf(entry).map((sense) => `{${sense.join(",")}}`).join(" ");

// `table` gives the rows, header first, only when they are asked for.
export const downloadButton = (name, table) => button("Download CSV", () => {
  const lines = table().map((row) => `${row.map((cell) => csvCell(String(cell ?? ""))).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  el("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
});

export function pairTable(store, found) {
  const text = (side) => (at) => store.texts[store.members[2 * at + side]], written = (label) => (label === "none" ? "" : label);
  const columns = Object.entries({
    pair: (at) => store.number[at],
    text_a: text(0),
    text_b: text(1),
    label: (at) => written(store.labels[store.label[at]][0]),
    result: store.tags && ((at) => store.tags[at]),
    overlap_with: store.overlaps && ((at) => store.overlaps[store.number[at]]?.pair),
    overlap_label: store.overlaps && ((at) => store.overlaps[store.number[at]]?.label),
    suspicion: store.reasons && ((at) => (-store["order:suspicion"][at]).toFixed(4)),
    reason: store.reasons && ((at) => store.reasons[store.number[at]]),
  }).filter(([, cell]) => cell);
  return [columns.map(([name]) => name), ...found.map((at) => columns.map(([, cell]) => cell(at)))];
}

export function wordTable(store, found) {
  const row = (entry) => [store.vocabulary[entry][0], store.uses[entry], store.vocabulary[entry][1].length, sensesText(store, entry)];
  return [["word", "count", "n_senses", "senses"], ...found.map(row)];
}

export function wordRows(store, entries) {
  const row = (entry) => el("tr",
    el("td", link("a", { word: store.vocabulary[entry][0] }, el("bdi", clipped(store.vocabulary[entry][0], 30)))),
    el("td.number", store.uses[entry].toLocaleString("en")), el("td", visible(sensesText(store, entry)) || "none"));
  if (!entries.length) return note("No word on this page fits.");
  return el("section.card", el("table.words", { lang: "zh-Hans" }, el("tr", el("th", "Word"), el("th.number", "Uses"), el("th", "Senses")), entries.map(row)));
}
