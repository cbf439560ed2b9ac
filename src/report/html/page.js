"use strict";
const toolbar = document.querySelector(".toolbar");
const search = document.querySelector("input[type=search]");
const boxes = [...document.querySelectorAll(".filters input")];

// A rule's explanation is the same on many cards, so a search leaves it out.
function searchedText(card) {
  const copy = card.cloneNode(true);
  copy.querySelectorAll(".why p, .why summary > :first-child, .whole summary, .label").forEach((part) => part.remove());
  const file = card.closest(".file")?.querySelector("h2 code").textContent ?? "";
  return `${file} ${copy.textContent}`.toLowerCase();
}

const texts = new Map();

function matches(card, words) {
  if (words.length === 0) return true;
  if (!texts.has(card)) texts.set(card, searchedText(card));
  return words.every((word) => texts.get(card).includes(word));
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const hidden = new Set(boxes.filter((box) => !box.checked).map((box) => box.value));
  const cards = [...document.querySelectorAll(".card")];
  for (const card of cards) {
    const changes = [...card.querySelectorAll(".change")];
    for (const change of changes) change.hidden = hidden.has(change.dataset.severity);
    const isEmptied = changes.length > 0 && changes.every((change) => change.hidden);
    card.hidden = isEmptied || !matches(card, words);
  }
  for (const file of document.querySelectorAll(".file")) {
    file.hidden = words.length > 0 && !file.querySelector(".card:not([hidden])");
  }
  const shown = cards.filter((card) => !card.hidden).length;
  const isFiltered = words.length > 0 || hidden.size > 0;
  const status = shown === 0 ? "Nothing matches." : `Showing ${shown} of ${cards.length} cards.`;
  document.getElementById("shown").textContent = isFiltered ? status : "";
}

if (toolbar) {
  toolbar.hidden = false;
  toolbar.addEventListener("input", filter);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
}
