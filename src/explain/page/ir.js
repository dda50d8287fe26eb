// The IR of each function as a control-flow graph, before and after each pass that changed it.
"use strict";
{
  const ROW_HEIGHT = 16;
  const CHARACTER_WIDTH = 7.25;
  const RANK_GAP = 34;
  const BLOCK_GAP = 18;
  const LANE_WIDTH = 10;
  const SMALLEST_SCALE = 0.72;
  const MOST_DRAWN = 2000;
  const ENDS_FLOW = /^(jump|goto|if|switch|indirect_jump|return|trap|unreachable)\b/;
  const MAY_JUMP = /^(branch|asm)\b/;
  const PASSES = {
    lower:
      "The tree is flattened into a list of instructions. Variables such as $0 live in memory.",
    build:
      "Variables become values that are set once. A phi picks one by the way that control came.",
    simplify: "Constants are folded, algebra is applied, and equal values become one.",
    "last-simplify": "Instructions are simplified once more, and division becomes multiplication.",
    graph: "Branches with a known outcome go, and blocks are joined.",
    propagate: "Constants are followed through branches and round loops.",
    inline: "Calls are replaced with the bodies of the functions that they call.",
    library: "Calls of the C library are replaced with cheaper ones.",
    loads: "A load takes its value from an earlier load or store.",
    stores: "Stores that nothing reads are dropped.",
    split: "The parts of a local struct or array become variables of their own.",
    selects: "A small branch becomes a conditional move.",
    rotate: "A loop's test is copied to before it, so that each round takes one branch.",
    invariants: "Work that is the same in every round moves out of its loop.",
    unroll: "A short loop becomes one copy of its body for each round.",
    vectorize: "A loop does several rounds at once, in vector registers.",
    reduce: "A loop's counters and addresses take their cheapest forms.",
    recursion: "A function's last call of itself becomes a loop.",
    thread: "A way whose next branch is already decided goes straight to its end.",
    switches: "A switch becomes a table, some arithmetic or a search.",
    tests: "A run of comparisons becomes one range check or switch.",
    idioms: "A loop that only counts, fills or copies becomes a formula or a library call.",
    sink: "Work moves to the rarer block that needs it.",
    hoist: "What several blocks begin with is done once.",
    tails: "What several blocks end with is done once.",
    merge: "Neighbouring stores become one wider store.",
    parameters: "A parameter that every caller gives the same value becomes that value.",
    calls: "Calls learn what is known of the functions that they call.",
    "tail-calls": "A last call becomes a jump.",
  };

  // ---- From text to blocks

  function linesOf(form) {
    form.lines ??= form.text
      .trimEnd()
      .split("\n")
      .map((text, index) => {
        const at = form.places.slice(2 * index, 2 * index + 2);
        return { text: text.trim(), at: at[1] > 0 && at };
      });
    return form.lines;
  }

  // Each listing numbers its values and blocks afresh, so the numbers are no part of a change.
  function changedLines(form, other) {
    const essence = ({ text, at }) => `${text.replace(/(%|\bB|\$)\d+/g, "$1")} ${at}`;
    const counts = new Map();
    for (const key of linesOf(other).map(essence)) counts.set(key, (counts.get(key) ?? 0) + 1);
    return new Set(
      linesOf(form).filter((line) => {
        const left = counts.get(essence(line)) ?? 0;
        counts.set(essence(line), left - 1);
        return left <= 0;
      }),
    );
  }

  function splitIntoBlocks(lines) {
    const blocks = [];
    const declarations = [lines[0]];
    let current = null;
    for (const line of lines.slice(1, -1)) {
      const [, name] = /^([BL]\d+):/.exec(line.text) ?? [];
      if (/^(\$\d+ =|scope )/.test(line.text)) {
        declarations.push(line);
        continue;
      }
      if (name || !current)
        blocks.push(
          (current = { name, index: blocks.length, lines: [], targets: [], fallsThrough: true }),
        );
      current.lines.push(line);
      if (!ENDS_FLOW.test(line.text) && !MAY_JUMP.test(line.text)) continue;
      current.targets = line.text.replace(/"[^"]*"|@\S+/g, "").match(/\b[BL]\d+\b/g) ?? [];
      current.fallsThrough = !ENDS_FLOW.test(line.text);
      current = null;
    }
    const named = new Map(blocks.map((block) => [block.name, block]));
    for (const block of blocks) {
      const next = block.fallsThrough && blocks[block.index + 1];
      block.successors = [
        ...new Set([...block.targets.map((name) => named.get(name)), next]),
      ].filter(Boolean);
    }
    return { declarations, blocks };
  }

  // ---- Layout

  // A block stands below all earlier ones that lead to it. Each rank is centred on x = 0.
  function layOut(blocks) {
    const ranks = [];
    for (const block of blocks) {
      block.rank ??= ranks.length;
      for (const next of block.successors)
        if (next.index > block.index) next.rank = Math.max(next.rank ?? 0, block.rank + 1);
      block.width = Math.max(...block.lines.map((line) => line.text.length)) * CHARACTER_WIDTH + 16;
      block.height = block.lines.length * ROW_HEIGHT + 8;
      (ranks[block.rank] ??= { blocks: [], lanes: [new Set(), new Set()] }).blocks.push(block);
    }
    let top = RANK_GAP / 2;
    for (const rank of ranks) {
      rank.width = rank.blocks.reduce((sum, block) => sum + block.width + BLOCK_GAP, -BLOCK_GAP);
      let left = -rank.width / 2;
      for (const block of rank.blocks) {
        Object.assign(block, { left, top, x: left + block.width / 2 });
        left += block.width + BLOCK_GAP;
      }
      rank.bottom = top + Math.max(...rank.blocks.map((block) => block.height));
      top = rank.bottom + RANK_GAP;
    }
    return ranks;
  }

  // An edge that passes a rank takes a free lane beside it: on the left going down, and on the
  // right going back.
  function route(from, to, ranks) {
    const start = from.top + from.height;
    const below = ranks[from.rank].bottom;
    if (to.rank === from.rank + 1) {
      const middle = (below + to.top) / 2 - 3;
      const x = to.x + Math.max(-to.width / 4, Math.min(to.width / 4, (from.x - to.x) / 4));
      return {
        x,
        d: `M${from.x},${start}V${below}C${from.x},${middle} ${x},${middle} ${x},${to.top - 6}`,
      };
    }
    const isBack = to.rank <= from.rank;
    const side = isBack ? 1 : -1;
    const passed = isBack
      ? ranks.slice(to.rank, from.rank + 1)
      : ranks.slice(from.rank + 1, to.rank);
    let lane = Math.ceil(Math.max(...passed.map((rank) => rank.width)) / 2 / LANE_WIDTH) + 1;
    while (passed.some((rank) => rank.lanes[+isBack].has(lane))) lane++;
    for (const rank of passed) rank.lanes[+isBack].add(lane);
    const x = to.x + (side * to.width) / 3;
    const shift = (lane % 3) * 3;
    const out = `M${from.x + (side * from.width) / 3},${start}V${below + 7 + shift}H${side * lane * LANE_WIDTH}`;
    return {
      x,
      isBack,
      reach: lane * LANE_WIDTH,
      d: `${out}V${to.top - 10 - shift}H${x}V${to.top - 6}`,
    };
  }

  // ---- Drawing

  function drawBlock({ lines, left, top, width, height }, classOf) {
    const rows = lines.map((line, index) => {
      const y = top + 4 + index * ROW_HEIGHT;
      return svg(
        "g",
        { class: `instruction ${classOf(line)}`, at: line.at },
        svg("rect", { x: left + 1, y, width: width - 2, height: ROW_HEIGHT }),
        svg("text", { x: left + 8, y: y + 12 }, line.text),
      );
    });
    return svg(
      "g",
      { class: "block" },
      svg("rect", { x: left, y: top, width, height, rx: 6 }),
      rows,
    );
  }

  function drawGraph(blocks, classOf) {
    const ranks = layOut(blocks);
    const edges = blocks.flatMap((from) =>
      from.successors.map((to) => ({ ...route(from, to, ranks), y: to.top })),
    );
    const half =
      Math.max(...ranks.map((rank) => rank.width / 2), ...edges.map((edge) => edge.reach ?? 0)) + 2;
    const height = ranks.at(-1).bottom + RANK_GAP / 2;
    const arrows = edges.map(({ d, x, y, isBack }) =>
      svg(
        "g",
        { class: isBack ? "arrow back" : "arrow" },
        svg("path", { class: "edge", d }),
        svg("path", { d: `M${x},${y}l-4,-7h8z` }),
      ),
    );
    const style = `min-width: ${2 * half * SMALLEST_SCALE}px`;
    const attributes = {
      class: "drawing",
      style,
      width: 2 * half,
      height,
      viewBox: `${-half} 0 ${2 * half} ${height}`,
    };
    return svg(
      "svg",
      attributes,
      arrows,
      blocks.map((block) => drawBlock(block, classOf)),
    );
  }

  function drawForm(form, caption, other, change) {
    const lines = linesOf(form);
    const changed = other ? changedLines(form, other) : new Set();
    const classOf = (line) =>
      /^[BL]\d+:/.test(line.text) ? "label" : changed.has(line) ? change : "";
    const listing = (part) =>
      el(
        "div",
        { class: "code" },
        part.map(({ text, at }) => el("div", { at }, text)),
      );
    const range = (part, start) => `Instructions ${start + 1} to ${start + part.length}`;
    const { declarations, blocks } = splitIntoBlocks(lines);
    const body =
      lines.length > MOST_DRAWN || blocks.length === 0
        ? foldEach(lines, 500, range, listing)
        : [
            declarations.length > 1
              ? fold(el("span", { class: "dim" }, "Signature and variables"), () =>
                  listing(declarations),
                )
              : listing(declarations),
            drawGraph(blocks, classOf),
          ];
    return el("div", { class: "form" }, caption && el("b", {}, caption), body);
  }

  function drawPass(forms, index) {
    const [before, after] = [forms[index - 1], forms[index]];
    const idle =
      after.idle.length > 0 && ` These come next, and change nothing: ${after.idle.join(", ")}.`;
    const graphs = before
      ? [
          drawForm(before, `Before ${after.pass}`, after, "removed"),
          drawForm(after, `After ${after.pass}`, before, "added"),
        ]
      : drawForm(after);
    const aim = index > 1 && PASSES[after.pass] && el("b", {}, "Where it can: ");
    return [
      el("p", { class: "note" }, aim, PASSES[after.pass], idle),
      el("div", { class: "forms" }, graphs),
    ];
  }

  function drawHistory({ forms, abridged }) {
    const view = el("div");
    const show = (index) => {
      buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === index));
      view.replaceChildren(...drawPass(forms, index));
      light(frame.lit, view);
    };
    const buttons = forms.map(({ pass }, index) =>
      el("button", { type: "button", onclick: () => show(index) }, pass),
    );
    show(0);
    return el(
      "div",
      { class: "card" },
      forms.length > 1 && el("div", { class: "passes" }, buttons),
      abridged &&
        el(
          "p",
          { class: "note" },
          "The source is large, so some passes before the last are left out.",
        ),
      view,
    );
  }

  // What lowering made, as data with an `at` for each instruction.
  function origins({ forms: [{ places }] }) {
    const found = [];
    for (let i = 0; i < places.length; i += 2)
      if (places[i + 1]) found.push({ at: places.slice(i, i + 2) });
    return found;
  }

  function drawUnit({ functions }) {
    let room = 400;
    return functions.map((history) => {
      const holds = origins(history);
      const changes = history.forms.length - 1;
      const remark =
        plural(holds.length, "instruction") +
        (changes ? `, changed ${plural(changes, "time")}` : "");
      const title = [
        el("code", {}, el("b", {}, history.name)),
        el("span", { class: "remark" }, remark),
      ];
      return fold(title, () => drawHistory(history), { open: (room -= holds.length) >= 0, holds });
    });
  }

  registerStage({
    name: "ir",
    title: "IR",
    intro:
      "The tree becomes the intermediate representation: simple instructions, in blocks that " +
      "run from top to bottom. Arrows show where control can go next, and orange ones go back.",
    render(units, container) {
      const isOptimized = units.some((unit) =>
        unit.functions.some(({ forms }) => forms.length > 1),
      );
      const advice = isOptimized
        ? "Pick one of the optimiser's passes to see what it took out, in red, and put in, in green."
        : "Nothing was optimised. Run kiln explain with -O2 to watch each pass rewrite the code.";
      container.append(el("p", { class: "note" }, advice));
      eachUnit(units, container, drawUnit);
    },
    tally: (units) => tally(units.map((unit) => unit.functions.map(origins))),
  });
}
