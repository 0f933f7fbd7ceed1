// Draws what a report holds as data, and searches its rows.

import { heatMap } from "./attention.js";
import { lattice } from "./lattice.js";

for (const place of document.querySelectorAll("[data-lattice]")) {
  const { words, edges, unread } = JSON.parse(place.dataset.lattice);
  const panel = (_, index) => place.querySelectorAll("template")[index].content.cloneNode(true);
  place.append(lattice(words, { edges, unread, panel, describe: (word) => ({ term: -(word.cost ?? 0) }) }));
}

for (const place of document.querySelectorAll("[data-attention]")) place.append(heatMap(...JSON.parse(place.dataset.attention)));

// Like --find, the search ignores case and the width of letters.
const fold = (text) => text.normalize("NFKC").toLowerCase();

document.querySelector(".toolbar:not(.explorer) input")?.addEventListener("input", (event) => {
  const wanted = fold(event.target.value).trim();
  const items = [...document.querySelectorAll(".searched")];
  for (const item of items) {
    const texts = [...item.querySelectorAll(".text, .sememes")].filter((text) => !text.closest(".panel"));
    item.hidden = !texts.some((text) => fold(text.textContent).includes(wanted));
  }
  const found = document.getElementById("found");
  const shown = items.filter((item) => !item.hidden).length;
  found.value = wanted ? `${shown} of ${items.length} ${found.dataset.noun}` : "";
});
