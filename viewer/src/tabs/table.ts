// A table of a result, which can be sorted and searched.
import { reveal } from "../address";
import { cell, type Row, type Table, type Value } from "../data/results";
import { button, element, fill } from "../dom";
import { count } from "../format";

const ROWS_AT_FIRST = 15;
const ROWS_AT_ONCE = 200;
const LONG_TEXT = 40;
const SPARKLINE = { width: 110, height: 18 };
/** Columns that say how long the thing at a row's time lasted. */
const LENGTH_KEYS = ["sync_ns", "pause_ns", "duration_ns", "wait_ns", "blocked_ns"];

export interface Context {
  /** How much to show around an instant; absent when there is no timeline to go to. */
  glance?: number;
}

function sparkline(series: (number | null)[]): SVGElement {
  const { width, height } = SPARKLINE;
  const most = Math.max(...series.map((each) => each ?? 0)) || 1;
  const points = series.flatMap((value, i) => {
    const x = (i * width) / Math.max(series.length - 1, 1);
    return value === null ? [] : [[x, height - 1 - (value / most) * (height - 2)]];
  });
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const line = points.map((point) => point.map((each) => each.toFixed(1)).join(" ")).join("L");
  svg.setAttribute("class", "sparkline");
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  if (points.length > 0)
    for (const d of [`M${points[0][0]} ${height}L${line}V${height}Z`, `M${line}`])
      svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", d);
  return svg;
}

export function showValue(value: Value | null, { glance }: Context, length = 0): Node | string {
  if (value?.series) return sparkline(value.series);
  if (!value?.time || glance === undefined) return value?.text ?? "-";
  const from = Math.max(0, value.number! - (length ? 0 : glance / 2));
  const show = () => reveal({ from, until: from + (length || glance) });
  return button(value.text, show, { class: "link", title: "Show on the timeline" });
}

function lengthOf(table: Table, row: Row, timeKey: string | null): number {
  const keys = timeKey === "start_ns" ? LENGTH_KEYS.slice(1) : LENGTH_KEYS;
  return keys.map((key) => cell(table, row, key)?.number).find(Boolean) ?? 0;
}

function compare(a: Value | null, b: Value | null): number {
  if (!a || !b) return Number(!!a) - Number(!!b);
  if (a.number !== undefined && b.number !== undefined) return a.number - b.number;
  return a.text < b.text ? -1 : Number(a.text > b.text);
}

export function showTable(table: Table, context: Context): HTMLElement {
  const columns = table.columns
    .map((column, index) => {
      const values = table.rows.flatMap((row) => row.cells[index] ?? []);
      const most = values.reduce((sofar, value) => Math.max(sofar, value.number ?? 0), 0);
      const isNumber = values.every((value) => value.number !== undefined);
      return { ...column, index, most, isNumber, values };
    })
    .filter((column) => column.label !== null && column.values.length > 0);
  const isTree = columns.some((column) => column.tree);
  const [body, foot] = [element("tbody"), element("p.hint")];
  const search = element("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter rows",
  });
  let [sorted, shown] = [table.rows, ROWS_AT_FIRST];

  const showRow = (row: Row) =>
    columns.map((column) => {
      const value = row.cells[column.index];
      const content = showValue(value, context, value?.time && lengthOf(table, row, column.key));
      const made = element(column.isNumber ? "td.number" : "td.text", {}, content);
      if (!column.isNumber && typeof content === "string" && content.length > LONG_TEXT)
        fill(made, [element("div.clamped", { title: content }, content)]);
      if (column.tree) made.style.paddingLeft = `${10 + 12 * Math.min(row.depth, 40)}px`;
      if (column.bar) made.classList.add("bar");
      if (column.bar)
        made.style.setProperty("--part", `${(value?.number ?? 0) / (column.most || 1)}`);
      return made;
    });

  const draw = () => {
    const text = search.value.toLowerCase();
    const holds = (row: Row) => row.cells.some((each) => each?.text.toLowerCase().includes(text));
    const rows = text ? sorted.filter(holds) : sorted;
    const more = () => {
      shown += ROWS_AT_ONCE;
      draw();
    };
    fill(
      body,
      rows.slice(0, shown).map((row) => element("tr", {}, ...showRow(row))),
    );
    fill(foot, [
      rows.length === 0 && "No row matches. ",
      rows.length > shown && button(`Show more (${count(rows.length - shown)} left)`, more),
      table.omitted > 0 &&
        ` ${count(table.omitted)} more are left out; the command's --top 0 has all.`,
    ]);
  };

  const heads = columns.map((column) => {
    const sort = () => {
      const before = head.getAttribute("aria-sort");
      const descends = before ? before === "ascending" : column.isNumber;
      const order = (a: Row, b: Row) => compare(a.cells[column.index], b.cells[column.index]);
      heads.forEach((each) => each.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", descends ? "descending" : "ascending");
      sorted = [...table.rows].sort((a, b) => (descends ? order(b, a) : order(a, b)));
      draw();
    };
    const sorts = !isTree && !column.values[0].series;
    const title = sorts ? button(column.label, sort) : column.label;
    const head: HTMLElement = element(column.isNumber ? "th.number" : "th", {}, title);
    return head;
  });

  search.addEventListener("input", draw);
  draw();
  const head = element("thead", {}, element("tr", {}, ...heads));
  return element(
    columns.length > 6 ? "section.card.wide" : "section.card",
    { "data-key": table.key ?? undefined },
    element("header", {}, element("h2", {}, table.label), table.rows.length > 8 && search),
    element("div.scrolls", {}, element("table", {}, head, body)),
    foot,
  );
}
