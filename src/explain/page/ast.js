// The syntax tree. Statements form an outline, and each expression is drawn with its root on top.
// Nodes come as a list with depths, parents first.
"use strict";
{
  const NODE_HEIGHT = 34;
  const LEVEL_HEIGHT = 52;
  const GAP = 8;
  const LONGEST_TYPE = 30;
  const MOST_DRAWN = 1500;
  const DEEPEST_INDENT = 30;

  function measure(node, base) {
    const label = node.implicit ? `implicit ${node.label}` : node.label;
    const whole = node.type ?? "";
    const type = whole.length > LONGEST_TYPE ? `${whole.slice(0, LONGEST_TYPE - 1)}…` : whole;
    const width = Math.max(label.length * 7.3, type.length * 6.1) + 14;
    return { node, label, type, width, y: (node.depth - base) * LEVEL_HEIGHT + 1, children: [] };
  }

  // Each subtree gets a strip as wide as it needs, and a parent stands midway over its children.
  function layOut(nodes) {
    const boxes = nodes.map((node) => measure(node, nodes[0].depth));
    const path = [];
    for (const box of boxes) {
      path.length = box.node.depth - nodes[0].depth;
      path.at(-1)?.children.push(box);
      path.push(box);
    }
    for (const box of boxes.toReversed()) {
      box.below = box.children.reduce((sum, child) => sum + child.strip, 0);
      box.strip = Math.max(box.width + GAP, box.below);
    }
    boxes[0].left = 0;
    for (const box of boxes) {
      let left = box.left + (box.strip - box.below) / 2;
      for (const child of box.children) [child.left, left] = [left, left + child.strip];
    }
    for (const box of boxes.toReversed()) {
      const { children, left, strip, width } = box;
      const middle = children.length ? (children[0].x + children.at(-1).x) / 2 : left + strip / 2;
      const margin = (width + GAP) / 2;
      box.x = Math.min(Math.max(middle, left + margin), left + strip - margin);
    }
    return boxes;
  }

  function drawBranch(parent, child) {
    const top = parent.y + NODE_HEIGHT;
    const middle = (top + child.y) / 2;
    const d = `M${parent.x},${top}C${parent.x},${middle} ${child.x},${middle} ${child.x},${child.y}`;
    return svg("path", { class: "edge", d });
  }

  function drawNode({ node, label, type, width, x, y }) {
    return svg(
      "g",
      { class: node.implicit ? "node implicit" : "node", at: node.at },
      svg("title", {}, node.type),
      svg("rect", { x: x - width / 2, y, width, height: NODE_HEIGHT, rx: 6 }),
      svg("text", { x, y: y + 14 }, label),
      svg("text", { x, y: y + 28, class: "type" }, type),
    );
  }

  function drawExpression(nodes) {
    const boxes = layOut(nodes.slice(0, MOST_DRAWN));
    const height = Math.max(...boxes.map((box) => box.y)) + NODE_HEIGHT + 2;
    const branches = boxes.map((box) => box.children.map((child) => drawBranch(box, child)));
    const rest = nodes.length - boxes.length;
    return [
      svg(
        "svg",
        { class: "drawing", width: boxes[0].strip, height },
        branches,
        boxes.map(drawNode),
      ),
      rest > 0 && el("span", { class: "remark" }, `and ${plural(rest, "more node")}`),
    ];
  }

  // A row is a statement with the expression that it starts with, or an expression alone.
  function splitIntoRows(nodes) {
    const rows = [];
    for (let i = 0; i < nodes.length;) {
      const head = nodes[i];
      const row = { at: head.at, head, expression: [] };
      const root = nodes[head.statement ? ++i : i];
      const isOperand = head.label !== "block" && root?.depth > head.depth && !root.role;
      if (root && !root.statement && (root === head || isOperand)) {
        do row.expression.push(nodes[i++]);
        while (nodes[i]?.depth > root.depth);
      }
      rows.push(row);
    }
    return rows;
  }

  function drawRow({ head, expression }) {
    const statement = head.statement && [
      el("b", { class: "keyword" }, head.label),
      head.type && el("span", { class: "number" }, ` ${head.type}`),
    ];
    const role = head.role && el("span", { class: "dim" }, `${head.role} `);
    const caption = (role || statement) && el("code", { at: head.at }, role, statement);
    const guides = el("span", {
      class: "guides",
      style: `width: ${Math.min(head.depth - 1, DEEPEST_INDENT) * 20}px`,
    });
    return el(
      "div",
      { class: "branch" },
      guides,
      el("div", {}, caption, expression.length > 0 && drawExpression(expression)),
    );
  }

  function drawDefinition({ name, type, at, nodes }, open) {
    const title = el(
      "code",
      { at },
      el("b", {}, name),
      el("span", { class: "number" }, ` ${type}`),
    );
    if (!nodes)
      return el(
        "div",
        { class: "folded" },
        title,
        el("span", { class: "remark" }, "a static object"),
      );
    const build = () => {
      const rows = foldEach(splitIntoRows(nodes.slice(1)), 150, lineRange, (part) =>
        part.map(drawRow),
      );
      return el("div", { class: "card" }, nodes.length > 1 ? rows : "The body is empty.");
    };
    return fold(title, build, { open, holds: nodes });
  }

  function drawUnit({ definitions }) {
    let room = 800;
    return definitions.map((definition) =>
      drawDefinition(definition, (room -= definition.nodes?.length ?? 0) >= 0),
    );
  }

  registerStage({
    name: "ast",
    title: "Syntax tree",
    intro:
      "The parser groups the tokens into a tree, in which each operation stands above its " +
      "operands, and gives every value a type. Dashed nodes are conversions that C makes " +
      "without being asked. Work on constants alone is already done.",
    render: (units, container) => eachUnit(units, container, drawUnit),
  });
}
