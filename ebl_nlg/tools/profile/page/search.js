"use strict";
// Shows the templates that contain every word of the query, a page at a time.
const PAGE_SIZE = 25;
const queryInput = document.getElementById("query");
const countLabel = document.getElementById("count");
const moreButton = document.getElementById("more");
const templates = Array.from(document.querySelectorAll("#templates > details"), (element) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  return { element, text: texts.join(" ").toLowerCase() };
});
let maxDisplayed = PAGE_SIZE;

function filterTemplates() {
  const words = queryInput.value.toLowerCase().split(/\s+/);
  let matchCount = 0;
  for (const { element, text } of templates) {
    const matches = words.every((word) => text.includes(word));
    matchCount += matches;
    element.hidden = !matches || matchCount > maxDisplayed;
    if (matches && matchCount === 1) element.open = true;
  }
  const [matched, total] = [matchCount, templates.length].map((n) => n.toLocaleString("en"));
  countLabel.textContent = `${matched} of ${total}`;
  moreButton.hidden = matchCount <= maxDisplayed;
}

queryInput.addEventListener("input", () => {
  maxDisplayed = PAGE_SIZE;
  for (const { element } of templates) element.open = false;
  filterTemplates();
});
moreButton.addEventListener("click", () => {
  maxDisplayed *= 4;
  filterTemplates();
});
filterTemplates();
