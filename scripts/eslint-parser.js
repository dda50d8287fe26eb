// Debian's ESLint is older than the page's JavaScript, so it parses with Debian's Acorn.
"use strict";

const acorn = require("acorn");

// ESLint's rules know punctuation and comments by the names that its own parser gives them.
function asToken(text, { type, start, end, range, loc }) {
  const kind = type.keyword ? "Keyword" : type.label === "name" ? "Identifier" : "Punctuator";
  return { type: kind, value: text.slice(start, end), range, loc };
}

exports.parse = (text) => {
  const [tokens, comments] = [[], []];
  const options = { ecmaVersion: "latest", ranges: true, locations: true };
  const tree = acorn.parse(text, { ...options, onToken: tokens, onComment: comments });
  return { ...tree, comments, tokens: tokens.slice(0, -1).map((token) => asToken(text, token)) };
};
