// The preprocessor: the tree of headers, and each macro call step by step.
"use strict";
{
  const OUTCOMES = {
    read: () => "",
    guarded: ({ guard }) => `skipped, since ${guard} is defined`,
    once: () => "skipped, since it is to be read once",
    missing: () => "not found",
  };
  const CAUSES = {
    call: "Replace the call",
    argument: "Expand an argument first",
    rescan: "Rescan the result",
  };

  function nest(headers) {
    const path = [{ children: [] }];
    for (const header of headers) {
      const node = { ...header, children: [] };
      path.length = Math.min(path.length, header.depth + 1);
      for (const above of path) above.total = (above.total ?? 0) + (header.outcome === "read");
      if (header.outcome === "missing") for (const above of [...path, node]) above.isOpen = true;
      path.at(-1).children.push(node);
      path.push(node);
    }
    return path[0].children;
  }

  function drawSearch({ misses, path }) {
    const tried = misses.map((miss) => el("div", { class: "dim" }, "✗ ", miss));
    return el(
      "div",
      { class: "code search" },
      tried,
      path && el("div", { class: "string" }, "✓ ", path),
    );
  }

  function drawHeader(header) {
    const remarks = [
      header.implied && "included unasked",
      OUTCOMES[header.outcome](header),
      header.total > 0 && `brings in ${plural(header.total, "more header")}`,
    ];
    const summary = el(
      "span",
      { at: header.at },
      el("code", {}, header.angled ? `<${header.name}>` : `"${header.name}"`),
      el("span", { class: "remark" }, remarks.filter(Boolean).join(" · ")),
    );
    const build = () => [drawSearch(header), header.children.map(drawHeader)];
    return fold(summary, build, { open: header.isOpen, holds: header });
  }

  function drawStep({ cause, call, result, definition }) {
    const where = definition?.line ? `${definition.path}:${definition.line}` : definition?.path;
    const rule = definition
      ? el("div", { class: "rule", at: definition.at, title: where }, `#define ${definition.text}`)
      : el("div", { class: "rule" }, "built into the preprocessor");
    const after = result ? colored(result) : el("i", { class: "dim" }, "nothing");
    const change = el("div", {}, colored(call), el("b", { class: "directive" }, " → "), after);
    return el(
      "li",
      {},
      el("span", { class: "dim" }, CAUSES[cause]),
      el("div", { class: "change" }, change, rule),
    );
  }

  function drawExpansion({ at, steps }) {
    const { call } = steps.find((step) => step.cause === "call") ?? steps[0];
    const heading = el(
      "div",
      { at },
      el("code", {}, el("b", {}, call)),
      at && el("span", { class: "remark" }, `line ${at[1]}`),
    );
    const list = (part) => el("ol", { class: "steps" }, part.map(drawStep));
    const range = (part, start) => `Steps ${start + 1} to ${start + part.length}`;
    return el("div", { class: "card" }, heading, foldEach(steps, 40, range, list));
  }

  const drawUnit = ({ headers, expansions, abridged }) => [
    el("h3", {}, "Headers"),
    el("p", { class: "note" }, "Open one to see where it was looked for, and what it includes."),
    el("div", { class: "card" }, nest(headers).map(drawHeader)),
    el("h3", {}, "Macros"),
    expansions.length === 0 && el("p", { class: "note" }, "This source uses no macro."),
    foldEach(expansions, 60, lineRange, (part) => part.map(drawExpansion)),
    abridged && el("p", { class: "note" }, "There are more replacements than the page can hold."),
  ];

  registerStage({
    name: "preprocess",
    title: "Preprocess",
    intro:
      "Before any C is understood, the preprocessor edits the text. It pastes in the file that " +
      "each #include names, and replaces each macro with its definition until none is left.",
    render: (units, container) => eachUnit(units, container, drawUnit),
  });
}
