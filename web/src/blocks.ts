// Draws what the library returns.

import { button, element } from "./dom.js";
import type { Block, ByteMap, Question, Table, Timeline } from "./view.js";
import { drawWord } from "./word.js";

type Change = (part: Partial<Question>) => void;

export function draw(block: Block, change: Change): HTMLElement {
  switch (block.kind) {
    case "text":
      return element(block.tone === "title" ? "h2" : "p", { class: block.tone }, block.text);
    case "columns": {
      const column = (blocks: Block[]): HTMLElement => element("div", {}, ...blocks.map((it) => draw(it, change)));
      return element("div", { class: "columns" }, ...block.columns.map(column));
    }
    case "table":
      return drawTable(block, change);
    case "word":
      return drawWord(block, change);
    case "timeline":
      return drawTimeline(block, change);
    case "byte_map":
      return drawByteMap(block);
  }
}

function drawTable(table: Table, change: Change): HTMLElement {
  const alignment = (column: number): Record<string, string> =>
    table.heads[column]?.is_number ? { class: "number" } : {};
  const rows = table.rows.map(({ cells, category, depth, opens }) => {
    const drawn = cells.map((cell, column) => element("td", alignment(column), cell));
    const last = drawn.at(-1);
    last?.style.setProperty("--depth", String(depth));
    if (opens !== null) {
      last?.replaceChildren(button({ class: "link" }, () => change({ text: opens }), ...last.childNodes));
    }
    return element("tr", category ? { "data-category": category } : {}, ...drawn);
  });
  const heads = table.heads.map((head, column) => element("th", alignment(column), head.text));
  return element("table", {}, element("thead", {}, element("tr", {}, ...heads)), element("tbody", {}, ...rows));
}

function drawTimeline(timeline: Timeline, change: Change): HTMLElement {
  const steps = timeline.steps.map((step) =>
    button(
      { "aria-current": String(step.is_chosen), "data-key": `step ${step.index}` },
      () => change({ chosen: step.index, edited: undefined }),
      element("span", { class: "quiet" }, step.place),
      element("code", {}, step.mark),
      element("b", {}, step.state),
      element("small", {}, step.explanation),
    ),
  );
  return element("div", { class: "timeline" }, ...steps);
}

function drawByteMap(map: ByteMap): HTMLElement {
  const ruler = ["", ...Array.from({ length: 8 }, (_, byte) => `+${byte}`)];
  const cells = map.rows.flatMap((row) => [
    element("small", { class: "offset" }, String(row.offset)),
    ...row.cells.map((cell) => {
      const drawn = element("span", { "data-category": cell.category, title: cell.label }, cell.label);
      drawn.style.gridColumn = `${cell.column + 2} / span ${cell.bytes}`;
      return drawn;
    }),
  ]);
  const label = "A map of the bytes, eight to a row. The table below says the same.";
  const marks = ruler.map((text) => element("small", {}, text));
  return element("div", { class: "byte-map", role: "img", "aria-label": label }, ...marks, ...cells);
}
