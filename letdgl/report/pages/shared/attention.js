// How each token of one text attends to those of the other. The darkest cell is the map's greatest.

import { clipped, el } from "./dom.js";

const MOST_TOKENS_WITH_NUMBERS = 32;

export function heatMap(rowTokens, columnTokens, attention) {
  const peak = Math.max(...attention.map((row) => Math.max(...row)));
  const hasNumbers = Math.max(rowTokens.length, columnTokens.length) <= MOST_TOKENS_WITH_NUMBERS;
  const heading = (scope, text) => el(scope === "col" && text.length > 1 ? "th.turned" : "th", { scope }, el("bdi", clipped(text, 12)));
  function cell(value) {
    const made = el(value > 0.65 * peak ? "td.dark" : "td", { title: `${(100 * value).toFixed(1)}%` }, hasNumbers && (100 * value).toFixed(0));
    made.style.setProperty("--heat", value / peak);
    return made;
  }
  return el("div.scrolls", el(hasNumbers ? "table.heat" : "table.heat.dense", { lang: "zh-Hans" },
    el("tr", el("td"), columnTokens.map((text) => heading("col", text))),
    attention.map((row, index) => el("tr", heading("row", rowTokens[index]), row.map(cell)))));
}
