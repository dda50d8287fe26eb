// The tokens of each line, as the parser is given them.
"use strict";
{
  const KINDS = ["keyword", "identifier", "number", "string", "punctuator"];

  function drawToken([kind, spelling, macro]) {
    const color = kind === "character" ? "string" : kind;
    const title = macro ? `${kind}, from the macro ${macro}` : kind;
    return el("span", { class: `token ${color}${macro ? " expanded" : ""}`, title }, spelling);
  }

  function drawLine({ at, tokens }) {
    const range = (part, start) => `Tokens ${start + 1} to ${start + part.length}`;
    const chips = foldEach(tokens, 500, range, (part) => part.map(drawToken));
    return el(
      "div",
      { class: "token-line", at },
      el("span", { class: "dim" }, at?.[1]),
      el("div", {}, chips),
    );
  }

  const drawUnit = ({ lines, system, abridged }) => [
    system > 0 &&
      el("p", { class: "note" }, `System headers add ${plural(system, "token")}, not shown.`),
    el(
      "div",
      { class: "card" },
      foldEach(lines, 200, lineRange, (part) => part.map(drawLine)),
    ),
    abridged && el("p", { class: "note" }, "There are more tokens than the page can hold."),
  ];

  registerStage({
    name: "tokens",
    title: "Tokens",
    intro:
      "The text is cut into tokens, the words and punctuation of C. Spaces, comments and " +
      "directives are gone, and macros have given way to what they stand for.",
    render(units, container) {
      const legend = KINDS.map((kind) => drawToken([kind, kind]));
      container.append(
        el("div", {}, legend, el("span", { class: "token expanded" }, "from a macro")),
      );
      eachUnit(units, container, drawUnit);
    },
    tally(units) {
      const counts = new Map();
      for (const { at, tokens } of units.flatMap((unit) => unit.lines))
        if (at) counts.set(at.join(":"), (counts.get(at.join(":")) ?? 0) + tokens.length);
      return counts;
    },
  });
}
