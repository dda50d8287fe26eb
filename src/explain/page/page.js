// The frame: the source pane, the stages' tabs, and the light that joins a line to what it became.
// A stage is drawn when it is first shown, and a fold when it is first opened.
/* exported registerStage, el, svg, fold, foldEach, eachUnit, lineRange, colored, plural */
"use strict";

const STAGE_ORDER = ["preprocess", "tokens", "ast", "ir", "asm", "object", "link", "load"];
const LINE_HEIGHT = 20;
const CHUNK_LINES = 100;
const MOST_OPENED = 6;
const DWELL_MILLISECONDS = 180;

const page = JSON.parse(document.getElementById("data").textContent);
const frame = { stages: [], folds: new WeakMap(), files: [], lit: null, pinned: null };

// ---- What stages build with

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === undefined || value === null || value === false) continue;
    if (name === "at") element.setAttribute("data-at", value.join(":"));
    else if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity))
    if (child !== undefined && child !== null && child !== false) element.append(child);
  return element;
}

// Children are nodes, text, or lists of them. The attribute `at` ties an element to a source line,
// and one such as `onclick` takes a function.
function el(tag, attributes, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// `build` returns the contents. The fold opens by itself for any line that the data `holds` names.
function fold(summary, build, { open = false, holds = null } = {}) {
  const body = el("div", { class: "folded" });
  const details = el("details", {}, el("summary", {}, summary), body);
  const state = { holds, isBuilt: false };
  state.open = () => {
    details.open = true;
    if (state.isBuilt) return;
    state.isBuilt = true;
    const contents = build(body);
    if (contents !== body) furnish(body, {}, [contents]);
    light(frame.lit, body);
  };
  frame.folds.set(details, state);
  details.addEventListener("toggle", () => details.open && state.open());
  if (open) state.open();
  return details;
}

// Draws a short list at once, and a long one in folds of `size` items.
function foldEach(items, size, summarize, draw) {
  if (items.length <= size) return draw(items);
  const folds = [];
  for (let start = 0; start < items.length; start += size) {
    const part = items.slice(start, start + size);
    folds.push(fold(summarize(part, start), () => draw(part), { open: start === 0, holds: part }));
  }
  return folds;
}

// Draws each of a stage's C sources, under its name if there are several.
function eachUnit(units, container, draw) {
  for (const unit of units)
    container.append(
      el("div", {}, units.length > 1 && el("h3", { class: "unit" }, unit.path), draw(unit)),
    );
}

function fileName(source) {
  return page.sources[source].path.split("/").at(-1);
}

// A summary for foldEach.
function lineRange(items) {
  const placed = items.filter((item) => item.at);
  if (placed.length === 0) return "More";
  const [first, last] = [placed[0].at, placed.at(-1).at];
  if (first[0] === last[0]) return `${fileName(first[0])}, lines ${first[1]} to ${last[1]}`;
  return `${fileName(first[0])}, line ${first[1]}, to ${fileName(last[0])}, line ${last[1]}`;
}

function plural(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// A stage has a name, a title, an intro and render(data, container). If not every object with an
// `at` in its data is one thing that a line became, tally(data) maps "source:line" to a count.
function registerStage(stage) {
  frame.stages.push(stage);
}

// ---- The source pane

const C_SYNTAX = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$(?![^])))/,
    /(?<string>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|(?<=#include ?)<[^>\n]*>)/,
    /(?<directive>^[ \t]*#[ \t]*\w+)/,
    /(?<number>\b\d[\w.]*)/,
    /(?<keyword>\b(?:break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|inline|int|long|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while)\b)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "gm",
);

// Returns the lines of some C, each as a list of [text, class].
function coloredLines(text) {
  const lines = [[]];
  const add = (piece, kind) =>
    piece.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1).push([part, kind]);
    });
  let done = 0;
  for (const match of text.matchAll(C_SYNTAX)) {
    add(text.slice(done, match.index));
    add(
      match[0],
      Object.keys(match.groups).find((kind) => match.groups[kind]),
    );
    done = match.index + match[0].length;
  }
  add(text.slice(done));
  return lines;
}

function coloredPieces(pieces) {
  return pieces.map(([text, kind]) => (kind ? el("span", { class: kind }, text) : text));
}

function colored(line) {
  return coloredLines(line).map(coloredPieces);
}

function drawSource(index) {
  const text = page.sources[index].text;
  const lines = coloredLines(text.replace(/\n$/, ""));
  const widths = text.split("\n").map((line) => line.replaceAll("\t", "    ").length);
  const width = widths.reduce((a, b) => Math.max(a, b)) + 8;
  const pane = el("div");
  for (let start = 0; start < lines.length; start += CHUNK_LINES) {
    const rows = lines.slice(start, start + CHUNK_LINES).map((pieces, offset) => {
      const number = start + offset + 1;
      const attributes = { class: "line", at: [index, number], "data-number": number };
      return el("div", attributes, coloredPieces(pieces));
    });
    const style = `height: ${rows.length * LINE_HEIGHT}px; width: ${width}ch`;
    pane.append(el("div", { class: "chunk", style }, rows));
  }
  return pane;
}

function showSource(index) {
  const file = frame.files[index];
  if (frame.file === file) return;
  frame.file = file;
  file.pane ??= drawSource(index);
  document.getElementById("source").replaceChildren(file.pane);
  for (const other of frame.files) other.button.setAttribute("aria-pressed", other === file);
}

// ---- Lighting up

function tally(data, counts = new Map()) {
  for (const pending = [data]; pending.length > 0;) {
    const item = pending.pop();
    const key = Array.isArray(item.at) && item.at.join(":");
    if (key) counts.set(key, (counts.get(key) ?? 0) + 1);
    for (const value of Object.values(item))
      if (value && typeof value === "object" && value !== item.at) pending.push(value);
  }
  return counts;
}

function elementsAt(key, root) {
  return root.querySelectorAll(`[data-at="${key}"]`);
}

function light(key, root) {
  if (key) for (const element of elementsAt(key, root)) element.classList.add("lit");
}

function lightOnly(key) {
  frame.lit = key;
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  light(key, document);
  for (const stage of frame.stages) {
    if (key && page[stage.name]) stage.counts ??= (stage.tally ?? tally)(page[stage.name]);
    const count = stage.counts?.get(key);
    stage.badge.hidden = !count;
    stage.badge.textContent = count ?? "";
  }
}

// Opens the first few folds that hold the line, and shuts those that were opened for another, so
// that the page does not grow as the pointer wanders.
function openFoldsFor(key, root) {
  let opened = 0;
  for (const details of root.querySelectorAll("details")) {
    const state = frame.folds.get(details);
    if (!state?.holds || (details.open && !state.isOnLoan)) continue;
    state.counts ??= tally(state.holds);
    state.isOnLoan = state.counts.has(key) && opened++ < MOST_OPENED;
    details.open = state.isOnLoan;
    if (!state.isOnLoan || state.isBuilt) continue;
    state.open();
    openFoldsFor(key, details);
  }
}

// Brings into view the first thing that the lit line became in the stage that is shown.
function revealInStage() {
  const panel = frame.stage?.panel;
  if (!panel || !frame.lit) return;
  openFoldsFor(frame.lit, panel);
  const first = [...elementsAt(frame.lit, panel)].find((element) => element.checkVisibility());
  if (!first) return;
  const box = first.getBoundingClientRect();
  const view = document.getElementById("stage").getBoundingClientRect();
  const isInView = box.top >= view.top && box.bottom + 80 <= view.bottom;
  first.scrollIntoView({ block: isInView ? "nearest" : "center", inline: "nearest" });
}

function revealInSource() {
  if (!frame.lit) return;
  const [index, line] = frame.lit.split(":").map(Number);
  showSource(index);
  lightOnly(frame.lit);
  const pane = document.getElementById("source");
  const top = line * LINE_HEIGHT;
  if (top < pane.scrollTop + LINE_HEIGHT || top > pane.scrollTop + pane.clientHeight)
    pane.scrollTop = top - pane.clientHeight / 2;
}

function pin(key) {
  frame.pinned = key;
  for (const { pane } of frame.files) {
    pane?.querySelector(".pinned")?.classList.remove("pinned");
    if (pane && key) elementsAt(key, pane)[0]?.classList.add("pinned");
  }
}

// Pointing in one pane lights up both, and after a moment scrolls the other.
function followPointer(pane, revealInOther) {
  const keyOf = (event) => event.target.closest("[data-at]")?.getAttribute("data-at");
  pane.addEventListener("mouseover", (event) => {
    const key = keyOf(event);
    if (!key || key === frame.lit || frame.pinned) return;
    lightOnly(key);
    clearTimeout(frame.timer);
    frame.timer = setTimeout(revealInOther, DWELL_MILLISECONDS);
  });
  pane.addEventListener("click", (event) => {
    const key = keyOf(event);
    if (!key || event.target.closest("summary, button")) return;
    clearTimeout(frame.timer);
    lightOnly(key);
    revealInOther();
    pin(key === frame.pinned ? null : key);
  });
}

// ---- Stages

function showStage(stage) {
  const main = document.getElementById("stage");
  if (frame.stage) frame.stage.scrollTop = main.scrollTop;
  frame.stage = stage;
  if (!stage.panel) {
    const container = el("div");
    const heading = [el("h2", {}, stage.title), el("p", { class: "intro" }, stage.intro)];
    stage.panel = el("section", { id: `stage-${stage.name}` }, heading, container);
    main.append(stage.panel);
    stage.render(page[stage.name], container);
  }
  for (const other of frame.stages) {
    other.tab.setAttribute("aria-pressed", other === stage);
    if (other.panel) other.panel.hidden = other !== stage;
  }
  main.scrollTop = stage.scrollTop ?? 0;
  lightOnly(frame.lit);
  revealInStage();
}

function showNamedStage() {
  const reached = frame.stages.filter((stage) => page[stage.name]);
  const stage = reached.find(({ name }) => `#${name}` === location.hash) ?? reached[0];
  if (stage && stage !== frame.stage) showStage(stage);
}

function drawTab(stage) {
  const onclick = () => {
    showStage(stage);
    location.hash = stage.name;
  };
  const disabled = !page[stage.name];
  const title = disabled && "The build did not reach this stage";
  stage.badge = el("span", { class: "count", hidden: true });
  const attributes = { type: "button", "data-stage": stage.name, disabled, title, onclick };
  stage.tab = el("button", attributes, stage.title, stage.badge);
  return stage.tab;
}

// A message that begins with a place in one of the user's files lights up with that line.
function drawDiagnostics(text) {
  const lines = text
    .trimEnd()
    .split("\n")
    .map((line) => {
      const [, path, number] = /^(.*?):(\d+):/.exec(line) ?? [];
      const index = page.sources.findIndex((source) => source.path === path);
      return el("div", { at: index >= 0 && [index, number] }, line);
    });
  const title = page.failed ? "The build failed" : "The build gave warnings";
  const body = el("pre", { class: "code" }, lines);
  return el("div", { id: "diagnostics", class: "card" }, el("h3", {}, title), body);
}

function switchTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

document.addEventListener("DOMContentLoaded", () => {
  const main = document.getElementById("stage");
  frame.stages.sort((a, b) => STAGE_ORDER.indexOf(a.name) - STAGE_ORDER.indexOf(b.name));
  furnish(document.getElementById("tabs"), {}, frame.stages.map(drawTab));
  frame.files = page.sources.map(({ path }, index) => {
    const onclick = () => {
      showSource(index);
      lightOnly(frame.lit);
    };
    return { button: el("button", { type: "button", title: path, onclick }, fileName(index)) };
  });
  furnish(
    document.getElementById("files"),
    {},
    frame.files.map((file) => file.button),
  );
  if (page.sources.length > 0) {
    document.title = `${page.sources[0].path} · kiln explain`;
    showSource(0);
  }
  if (page.diagnostics) main.append(drawDiagnostics(page.diagnostics));
  followPointer(document.getElementById("source"), revealInStage);
  followPointer(main, revealInSource);
  document.getElementById("theme").addEventListener("click", switchTheme);
  document.addEventListener("keydown", (event) => event.key === "Escape" && pin(null));
  addEventListener("hashchange", showNamedStage);
  showNamedStage();
});
