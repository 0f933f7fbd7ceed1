// A text's lattice. Overlapping words share a stretch, in which each lies over its own characters.

import { el } from "./dom.js";

const FULL_HEAT = 2;

// `describe` gives a word's `term` (for the match if above 0), its `caption`, and perhaps an `onclick`.
export function lattice(words, describe) {
  const drawn = el("div.lattice");
  let stretch, first, end = 0;
  for (const word of [...words].sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (word.start >= end) {
      stretch = drawn.appendChild(el("div.stretch"));
      first = word.start;
    }
    end = Math.max(end, word.end);
    const { term = 0, caption, isCorrected, onclick } = describe(word);
    const box = el(`${onclick ? "button" : "div"}.word.${term > 0 ? "for" : "against"}${isCorrected ? ".corrected" : ""}`,
      onclick ? { type: "button", onclick } : {}, el("bdi", word.text), caption && el("small", caption));
    box.style.gridColumn = `${word.start - first + 1} / ${word.end - first + 1}`;
    box.style.setProperty("--heat", Math.min(Math.abs(term) / FULL_HEAT, 1));
    stretch.append(box);
  }
  return drawn;
}
