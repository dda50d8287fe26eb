// The stages from assembly onwards. Each is a report of notes, tables and parts (see report.h).
"use strict";

const ROWS_PER_FOLD = 400;
const PARTS_PER_FOLD = 100;
const MOST_RESIDENTS = 30;
const NUMBER = /[$#]?-?\b0x[\da-f]+|#-?\d[\d.e+-]*/;

// Square brackets mark the bytes that a relocation fills in.
function drawBytes(text) {
  return text.split(/[[\]]/).map((part, index) => (index === 1 ? el("mark", {}, part) : part));
}

function drawAssembly(text) {
  const kinds = [null, "comment", "register", "number"];
  const pieces = text.split(RegExp(`(# .*|<.*)|(${page.registers})|(${NUMBER.source})`));
  const drawn = pieces.map((piece, index) => piece && el("span", { class: kinds[index % 4] }, piece));
  const [, mnemonic, rest] = /^(\S*)([^]*)$/.exec(pieces[0]);
  return [el("span", { class: "keyword" }, mnemonic), rest, drawn.slice(1)];
}

function drawAccess(text) {
  return text && el("span", { class: "access", "data-access": text }, text);
}

function drawCell(text, kind) {
  const draw = { bytes: drawBytes, instruction: drawAssembly, access: drawAccess }[kind];
  return el("td", { class: kind && `cell-${kind}` }, draw ? draw(text) : text);
}

function drawRows({ columns, rows, style }) {
  const split = columns.map((column) => column.split(":"));
  const drawRow = ({ cells, at }) => {
    if (cells.length > 1) return el("tr", { at }, cells.map((text, i) => drawCell(text, split[i][1])));
    return el("tr", { at, class: "caption" }, el("td", { colspan: columns.length }, cells[0]));
  };
  const drawHead = () => el("tr", {}, split.map(([title]) => el("th", {}, title)));
  const drawTable = (part) =>
    el("table", { class: `table ${style ?? ""}` }, !style && drawHead(), part.map(drawRow));
  const summarize = (part, start) => `Rows ${start + 1} to ${start + part.length}`;
  return foldEach(rows, ROWS_PER_FOLD, summarize, (part) =>
    el("div", { class: "card" }, drawTable(part)),
  );
}

// The address space, from low addresses at the top. A row with no purpose is a symbol in a region.
function drawMemory({ rows }) {
  const regions = [];
  for (const row of rows) {
    if (row.cells[3]) regions.push({ cells: row.cells, residents: [] });
    else regions.at(-1).residents.push(row);
  }
  const drawResident = ({ cells, at }) =>
    el("code", { at, class: "resident", title: `at ${cells[0]}` }, cells[4]);
  const drawRegion = ({ cells: [address, size, access, purpose, holds], residents }) => {
    const title = [el("b", {}, purpose), el("span", { class: "dim" }, size), drawAccess(access)];
    const names = holds && holds.split(" ").map((name) => el("code", { class: "dim" }, name));
    const draw = () => el("div", {}, residents.map(drawResident));
    const isMany = residents.length > MOST_RESIDENTS;
    const own = isMany ? fold(plural(residents.length, "symbol"), draw, { holds: residents }) : draw();
    const attributes = { class: address ? "region" : "region elsewhere", "data-access": access };
    const box = el("div", attributes, el("p", {}, title), names, own);
    return [el("code", { class: "dim" }, address), box];
  };
  return el("div", { class: "memory" }, regions.map(drawRegion));
}

// A call's way, as boxes joined by arrows. Steps in one place share a box.
function drawWay({ rows }) {
  const stops = [];
  for (const { cells: [where, address, code, why], at } of rows) {
    const last = stops.at(-1);
    if (!last || last.where !== where) stops.push({ where, address, why, at, lines: [code] });
    else last.lines.push(code);
  }
  const drawStop = ({ where, address, why, at, lines }) =>
    el(
      "li",
      { at, "data-place": where.split(",")[0] },
      el("b", {}, where),
      address && el("code", { class: "dim" }, address),
      lines.map((line) => el("div", { class: "code" }, line)),
      why && el("p", {}, why),
    );
  return el("ol", { class: "way" }, stops.map(drawStop));
}

function drawBlock(block) {
  if (typeof block === "string") return el("p", { class: "note" }, block);
  if (block.rows) return ({ memory: drawMemory, way: drawWay }[block.style] || drawRows)(block);
  if (block.blocks.length === 0) return null;
  const draw = () => drawBlocks(block.blocks);
  if ("open" in block) return fold(block.title, draw, { open: block.open, holds: block });
  return el("div", { class: "part" }, el("h3", {}, block.title), draw());
}

function drawBlocks(blocks) {
  const nameOf = (block) => block.title?.split(": ")[0] ?? "the start";
  const summarize = (part) => `From ${nameOf(part[0])} to ${nameOf(part.at(-1))}`;
  return foldEach(blocks, PARTS_PER_FOLD, summarize, (part) => part.map(drawBlock));
}

function registerReport(name, title, intro) {
  const render = (data, container) =>
    container.append(el("div", { class: "report" }, drawBlocks(data.blocks)));
  registerStage({ name, title, intro, render });
}

registerReport(
  "asm",
  "Assembly",
  "The processor runs only bytes. Here is each instruction's offset, its bytes, and its name in " +
    "assembly language. Marked bytes are blanks: addresses that nobody knows yet.",
);
registerReport(
  "object",
  "Object",
  "Each source becomes an object file: its bytes, the names that it defines and needs, and a " +
    "list of the blanks that are still to be filled in.",
);
registerReport(
  "link",
  "Link",
  "The linker joins your objects with start-up code and libraries. It gives everything an " +
    "address, finds a definition for each name, and fills in the blanks.",
);
registerReport(
  "load",
  "Load",
  "To run the program, the kernel maps its file into memory, and the dynamic linker adds the " +
    "shared libraries. Then it is a process.",
);
