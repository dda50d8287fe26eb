// Checks style sheets for bad syntax, unknown properties and variables that none of them sets.
//   node lint-styles.js FILE...
"use strict";

const css = require("css-tree");
const fs = require("fs");

const sheets = process.argv.slice(2).map((path) => ({ path, text: fs.readFileSync(path, "utf8") }));
const allText = sheets.map(({ text }) => text).join("");

for (const { path, text } of sheets) {
  const complain = (line, message) => {
    console.error(`${path}:${line}: ${message}`);
    process.exitCode = 1;
  };
  // This parser predates ranges in media queries.
  const options = { positions: true, parseAtrulePrelude: false };
  const onParseError = (error) => complain(error.line, error.message);
  css.walk(css.parse(text, { ...options, onParseError }), (node) => {
    const isProperty = node.type === "Declaration" && !node.property.startsWith("--");
    if (isProperty && css.lexer.checkPropertyName(node.property))
      complain(node.loc.start.line, `unknown property '${node.property}'`);
    if (node.type === "Function" && node.name === "var") {
      const { name } = node.children.first;
      if (!allText.includes(`${name}:`)) complain(node.loc.start.line, `'${name}' is never set`);
    }
  });
}
