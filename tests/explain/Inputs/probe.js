// Uses the page as a reader would, and then replaces it with a list of what happened.
/* global probedLine */
"use strict";

const seen = [];
let errorCount = 0;
addEventListener("error", (event) => seen.push(`script error ${++errorCount}: ${event.message}`));

function openAllFolds(panel) {
  for (let fold; (fold = panel.querySelector("details:not([open])")); ) {
    fold.open = true;
    fold.dispatchEvent(new Event("toggle"));
  }
}

function visit(tab) {
  const name = tab.dataset.stage;
  if (tab.disabled) return `${name}: not reached`;
  tab.click();
  const panel = document.getElementById(`stage-${name}`);
  openAllFolds(panel);
  return `${name}: ${panel.querySelector(".lit") ? "lit" : "drawn"}`;
}

addEventListener("load", () => {
  const line = document.querySelector(`#source [data-at="0:${probedLine}"]`);
  line.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
  seen.push(`line: ${line.textContent}`);
  for (const tab of document.querySelectorAll("#tabs button")) seen.push(visit(tab));
  seen.push(`diagnostics: ${document.getElementById("diagnostics")?.textContent ?? "none"}`);
  seen.push(`references: ${document.querySelectorAll("[src], [href], img, iframe").length}`);
  seen.push(`requests: ${performance.getEntriesByType("resource").length}`);
  seen.push(`errors: ${errorCount}`);
  const output = document.createElement("output");
  output.textContent = seen.join("\n");
  document.documentElement.replaceChildren(output);
});
