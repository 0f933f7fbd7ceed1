"use strict";

// A click on a word opens its senses under its row, and a second click closes them.
function toggleWord(word) {
  const lattice = word.closest(".lattice");
  const index = word.dataset.word;
  const opens = word.getAttribute("aria-expanded") === "false";
  lattice.querySelector(".panel")?.remove();
  for (const other of lattice.querySelectorAll(".word")) {
    other.setAttribute("aria-expanded", opens && other.dataset.word === index);
  }
  for (const edge of lattice.querySelectorAll(".edge")) {
    edge.classList.toggle("lit", opens && edge.dataset.words.split(" ").includes(index));
  }
  if (opens) {
    word.closest("svg").after(lattice.querySelectorAll("template")[index].content.cloneNode(true));
  }
}

document.addEventListener("click", (event) => {
  const word = event.target.closest(".word");
  if (word) toggleWord(word);
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches(".word") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    toggleWord(event.target);
  }
});

// Like --find, the search ignores case and the width of letters.
const fold = (text) => text.normalize("NFKC").toLowerCase();

document.getElementById("search")?.addEventListener("input", (event) => {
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
