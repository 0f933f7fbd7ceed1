// The one drawing of a lattice. Overlapping words share a stretch, the shorter ones lower, and stretches wrap like text.

import { clipped, el } from "./dom.js";

const FULL_HEAT = 2;
const LONGEST_LABEL = 16;
const SVG = "http://www.w3.org/2000/svg";

// `describe` may give a word's `term` (for the match if above 0), `caption`, `tags`, `isCorrected` and `isFound`.
// `panel` gives what a click on the word opens, and `unread` stands after the last word.
export function lattice(words, { edges = [], describe = () => ({}), panel, unread } = {}) {
  const arrows = document.createElementNS(SVG, "svg");
  const boxes = words.map((word) => wordBox(word, describe(word), Boolean(panel)));
  const drawn = el("div.lattice", { lang: "zh-Hans" }, arrows, stretches(words).map((own) => stretch(own, words, boxes)), unread && el("span.unread", unread));
  let opened = null;

  function drawArrows() {
    const origin = drawn.getBoundingClientRect();
    arrows.replaceChildren(...edges.map(([earlier, later]) => {
      const path = document.createElementNS(SVG, "path");
      path.setAttribute("class", [earlier, later].includes(opened) ? "edge lit" : "edge");
      path.setAttribute("d", arrow(boxes[earlier], boxes[later], origin));
      return path;
    }));
  }

  function toggle(index) {
    drawn.querySelector(".panel")?.remove();
    opened = opened === index ? null : index;
    boxes.forEach((box, at) => (box.ariaExpanded = at === opened));
    if (opened !== null) {
      const shown = el("div.panel", { role: "status" }, panel(words[index], index));
      [...drawn.querySelectorAll(".stretch")].findLast((each) => isOnOneLine(each, boxes[index].parentNode)).after(shown);
      // A long panel is shown from its top, so that its word stays in sight too.
      shown.scrollIntoView({ block: "nearest" });
      boxes[index].scrollIntoView({ block: "nearest" });
    }
    drawArrows();
  }

  if (panel) boxes.forEach((box, index) => (box.onclick = () => toggle(index)));
  new ResizeObserver(drawArrows).observe(drawn);
  drawn.addEventListener("scroll", drawArrows, true);
  return drawn;
}

function wordBox(word, { term = 0, caption, tags = [], isCorrected, isFound }, opens) {
  const kinds = [term > 0 ? "for" : "against", word.senses && (word.senses.length ? "known" : "unknown"), isCorrected && "corrected", isFound && "found"];
  const sources = word.segmenters?.map((name) => el("b", { className: `by-${name}` }, name[0].toUpperCase()));
  const box = el([opens ? "button" : "div", "word", ...kinds.filter(Boolean)].join("."),
    opens ? { type: "button", ariaExpanded: false, ariaLabel: clipped(word.text, 40) } : {},
    el("bdi", clipped(word.text, LONGEST_LABEL)), el("small", caption || sources, tags.map((tag) => ` ${clipped(tag, 8)}`)), word.senses?.length > 0 && el("span.badge", word.senses.length));
  box.style.setProperty("--heat", Math.min(Math.abs(term) / FULL_HEAT, 1));
  return box;
}

function stretches(words) {
  const found = [];
  let end = 0;
  for (const index of [...words.keys()].sort((a, b) => words[a].start - words[b].start)) {
    if (!found.length || words[index].start >= end) found.push([]);
    found.at(-1).push(index);
    end = Math.max(end, words[index].end);
  }
  return found;
}

function stretch(indices, words, boxes) {
  const cuts = [...new Set(indices.flatMap((index) => [words[index].start, words[index].end]))].sort((a, b) => a - b);
  const length = (index) => words[index].end - words[index].start;
  const lanes = [];
  for (const index of indices.toSorted((a, b) => length(a) - length(b))) {
    const { start, end } = words[index];
    const free = lanes.find((lane) => lane.every((other) => words[other].end <= start || end <= words[other].start));
    if (free) free.push(index);
    else lanes.push([index]);
    boxes[index].style.gridColumn = `${cuts.indexOf(start) + 1} / ${cuts.indexOf(end) + 1}`;
  }
  lanes.forEach((lane, height) => lane.forEach((index) => (boxes[index].style.gridRow = lanes.length - height)));
  // A column that no word has to itself would have no width, and the arrows around it would run together.
  const spacers = cuts.slice(1).map((_, column) => el("span.spacer", { style: `grid-area: ${lanes.length} / ${column + 1}` }));
  return el("div.stretch", spacers, indices.map((index) => boxes[index]));
}

const isOnOneLine = (a, b) => Math.abs(a.getBoundingClientRect().bottom - b.getBoundingClientRect().bottom) < 2;

// An arrow to the next line leaves at the right, and comes in again from the left.
function arrow(earlier, later, origin) {
  const [from, to] = [earlier, later].map((box) => box.getBoundingClientRect());
  const [x1, x2] = [from.right - origin.left, to.left - origin.left - 1];
  const [y1, y2] = [from, to].map((box) => box.top + box.height / 2 - origin.top);
  const line = isOnOneLine(earlier.parentNode, later.parentNode) ? `C${x1 + 7} ${y1} ${x2 - 10} ${y2} ${x2 - 3} ${y2}` : `h7M${x2 - 7} ${y2}`;
  return `M${x1} ${y1}${line}H${x2}m-4-3l4 3l-4 3`;
}
