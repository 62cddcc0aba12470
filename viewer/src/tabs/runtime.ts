// The charts of the GC and sparks tabs.
import { findTable, numbers, type Section, type Table } from "../data/results";
import { brief, bytes, count, duration, share } from "../format";
import { POWERS_OF_TWO, type Series, showChart, timeAxis } from "./chart";
import { card } from "./sections";

const GENERATION_COLOURS = ["sky", "gc", "gc-wait", "foreign", "amber"];

const present = (table: Table, key: string) => numbers(table, key).map((value) => value ?? 0);

function pausesOverTime(table: Table): HTMLElement {
  const values = numbers(table, "max_pause_ns");
  return showChart({
    x: timeAxis(),
    y: { label: "Longest pause", format: duration },
    xs: present(table, "time_ns"),
    series: [{ label: "Longest pause", colour: "gc", values, shape: "spikes" }],
  });
}

function heapOverTime(table: Table): HTMLElement {
  const series = [
    ["megablocks_bytes", "Megablocks", "gc-wait"],
    ["blocks_bytes", "Blocks", "amber"],
    ["live_bytes", "Live", "live"],
  ].map(([key, label, colour]): Series => {
    return { label, colour, values: numbers(table, key), shape: "line" };
  });
  return showChart({
    x: timeAxis(),
    y: { label: "Size", format: bytes, options: { incrs: POWERS_OF_TWO } },
    xs: present(table, "time_ns"),
    series: series.filter((each) => each.values.some(Boolean)),
  });
}

/** The bins are 0, 10 us, 30 us, 100 us and so on; the table leaves out the empty ones. */
function histogram(table: Table): HTMLElement {
  const edge = (bin: number) => (bin < 1 ? 0 : (bin % 2 ? 1 : 3) * 10 ** (3 + Math.ceil(bin / 2)));
  const bins = present(table, "from_ns").map((ns) => (ns ? Math.round(2 * Math.log10(ns)) - 7 : 0));
  const [generations, counts] = [numbers(table, "generation"), present(table, "count")];
  const [least, most] = [Math.min(...bins), Math.max(...bins)];
  const xs = Array.from({ length: most - least + 1 }, (_, i) => least + i + 0.5);
  const series = [...new Set(generations)].map((generation, i): Series => {
    const row = (x: number) =>
      bins.findIndex((bin, at) => bin === x - 0.5 && generations[at] === generation);
    return {
      label: generation === null ? "Pauses" : `Generation ${generation}`,
      colour: GENERATION_COLOURS[i % GENERATION_COLOURS.length],
      values: xs.map((x) => counts[row(x)] ?? 0),
      shape: "bars",
    };
  });
  const format = (x: number) =>
    Number.isInteger(x)
      ? duration(edge(x))
      : `${duration(edge(x - 0.5))} to ${duration(edge(x + 0.5))}`;
  return showChart({
    x: {
      label: "Pause",
      format,
      options: { incrs: [1, 2, 4] },
      scale: { range: [least, most + 1] },
    },
    // A handful of major pauses must show beside thousands of minor ones.
    y: {
      label: "Pauses (log scale)",
      format: count,
      options: {
        splits: [0, ...Array.from({ length: 10 }, (_, i) => 10 ** i)],
        filter: powersOfTen,
      },
      scale: { distr: 4, range: (_, __, top) => [0, top * 1.5] },
    },
    xs,
    series,
  });
}

function powersOfTen(_: unknown, splits: number[]): (number | null)[] {
  return splits.map((value) => (value === 0 || Number.isInteger(Math.log10(value)) ? value : null));
}

function utilisation(table: Table): HTMLElement {
  const xs = present(table, "window_ns");
  const scale = { distr: 3, range: [xs[0] / 2, xs[xs.length - 1] * 2] as [number, number] };
  return showChart({
    x: { label: "Window", format: duration, options: { splits: xs, filter: powersOfTen }, scale },
    y: { label: "Least share for the program", format: share, scale: { range: [0, 1] } },
    xs,
    series: [
      { label: "Utilisation", colour: "run", values: numbers(table, "utilisation"), shape: "dots" },
    ],
  });
}

function pool(table: Table): HTMLElement {
  return showChart({
    x: timeAxis(),
    y: { label: "Sparks waiting", format: brief },
    xs: present(table, "from_ns"),
    series: [{ label: "Peak", colour: "run", values: numbers(table, "peak_pool"), shape: "area" }],
  });
}

function charted(
  sections: Section[],
  key: string,
  title: string,
  draw: (table: Table) => HTMLElement,
) {
  const table = findTable(sections, key);
  return table?.rows.length ? [card(title, key === "pool", draw(table))] : [];
}

export function gcCharts(sections: Section[]): HTMLElement[] {
  return [
    ...charted(sections, "timeline", "Pauses over time", pausesOverTime),
    ...charted(sections, "timeline", "Heap over time", heapOverTime),
    ...charted(sections, "histogram", "Histogram of pauses", histogram),
    ...charted(sections, "mmu", "Utilisation curve", utilisation),
  ];
}

export function sparkCharts(sections: Section[]): HTMLElement[] {
  return charted(sections, "pool", "Pools over time", pool);
}
