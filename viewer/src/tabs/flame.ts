import { flamegraph, type StackFrame } from "d3-flame-graph";
import { select } from "d3-selection";
import { cell, type Table } from "../data/results";
import { button, element, fill, onWidth } from "../dom";
import { card } from "./sections";

interface Frame extends StackFrame {
  module: string;
  about: string;
}

interface Node {
  data: Frame;
  highlight?: boolean;
}

const COLOURS = 6;
const HINT = "Click a frame to zoom to it. Colours go by module.";

/** The rows are depth first, from MAIN. */
function frames(table: Table): Frame {
  const path: Frame[] = [];
  for (const row of table.rows) {
    const text = (key: string) => cell(table, row, key)?.text ?? "";
    const frame = {
      name: text("name"),
      module: text("module"),
      value: cell(table, row, "total_ticks")?.number ?? 0,
      about: `${text("name")}  ${text("module")}  ${text("location")}  —  ${text("total_share")} in all, ${text("self_share")} itself`,
      children: [],
    };
    path[row.depth - 1]?.children.push(frame);
    path[row.depth] = frame;
  }
  return path[0];
}

export function flameGraph(table: Table): HTMLElement {
  const [holder, details] = [element("div.flame"), element("p.hint", {}, HINT)];
  const search = element("input", {
    type: "search",
    placeholder: "Highlight",
    "aria-label": "Highlight frames",
  });
  const modules: string[] = [];
  const colour = ({ data, highlight }: Node) => {
    if (!modules.includes(data.module)) modules.push(data.module);
    return highlight ? "var(--found)" : `var(--span-${modules.indexOf(data.module) % COLOURS})`;
  };
  const graph = flamegraph()
    .cellHeight(22)
    .inverted(true)
    .minFrameSize(1)
    .transitionDuration(0)
    .label(({ data }: Node) => data.about)
    .setColorMapper(colour)
    .setSearchHandler(() => undefined)
    .setDetailsHandler((text: string | null) => (details.textContent = text ?? HINT))
    .setSearchMatch(
      ({ data }: Node, term) => term !== "" && data.name.toLowerCase().includes(term),
    );

  onWidth(holder, (width) => {
    fill(holder, []);
    select(holder).datum(frames(table)).call(graph.width(width));
  });
  search.addEventListener("input", () => graph.search(search.value.toLowerCase()));
  const tools = element(
    "div.chips",
    {},
    search,
    button("Reset zoom", () => graph.resetZoom()),
  );
  return card("Flame graph", true, element("div", {}, holder, details), tools);
}
