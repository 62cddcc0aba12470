// Which tabs an input has, and what is in each.
import type { Manifest } from "../data/manifest";
import { findTable, type Section, type TabDocument } from "../data/results";
import { readJson, type Source } from "../data/source";
import type { Tiles } from "../data/tiles";
import { element } from "../dom";
import { Controls } from "../timeline/controls";
import { Timeline } from "../timeline/timeline";
import { flameGraph } from "./flame";
import { type HeapChart, heapChart } from "./heap";
import { overview } from "./overview";
import { gcCharts, sparkCharts } from "./runtime";
import { showSections } from "./sections";

export interface Input {
  source: Source;
  manifest: Manifest;
  tiles: Tiles | null;
}

export interface Tab {
  name: string;
  title: string;
  hasData: boolean;
  build: () => Promise<HTMLElement>;
}

const TITLES = {
  overview: "Overview",
  timeline: "Timeline",
  gc: "GC",
  heap: "Heap profile",
  time: "Time profile",
  threads: "Threads",
  spans: "Spans",
  sparks: "Sparks",
  ticky: "Ticky",
  process: "Process",
};
const GLANCES_PER_RUN = 100;

async function chartsOf(name: string, sections: Section[], { source, manifest }: Input) {
  const tree = findTable(sections, "tree");
  if (name === "gc") return gcCharts(sections);
  if (name === "sparks") return sparkCharts(sections);
  if (name === "time" && tree?.rows.length) return [flameGraph(tree)];
  if (name !== "heap") return [];
  const chart = await readJson<HeapChart>(source, "heap-chart");
  return [heapChart(chart, manifest.timeline ? "Time" : "Mutator time")];
}

function excuse(title: string, why: string): HTMLElement {
  const sentence = `${why.charAt(0).toUpperCase()}${why.slice(1)}.`.replace(/^It /, "This log ");
  return element(
    "div.empty",
    {},
    element("h2", {}, `${title}: not recorded`),
    element("p", {}, sentence),
  );
}

async function build(name: string, title: string, input: Input): Promise<HTMLElement> {
  const { source, tiles } = input;
  const facts = input.manifest.timeline;
  if (name === "timeline") {
    const timeline = new Timeline(source, facts!, tiles!);
    new Controls(timeline);
    return timeline.root;
  }
  const { sections = [], missing } = await readJson<TabDocument>(source, name);
  if (missing) return excuse(title, missing);
  const context = facts
    ? { glance: Math.ceil((facts.until_ns - facts.from_ns) / GLANCES_PER_RUN) }
    : {};
  const cards =
    name === "overview"
      ? overview(sections, context, facts!, source, tiles!)
      : showSections(sections, context, await chartsOf(name, sections, input));
  return element("div.cards", {}, ...cards);
}

export function tabsOf(input: Input): Tab[] {
  const { documents, timeline } = input.manifest;
  return Object.entries(TITLES).flatMap(([name, title]) => {
    const hasData = name === "timeline" && timeline ? true : documents[name];
    return hasData === undefined
      ? []
      : { name, title, hasData, build: () => build(name, title, input) };
  });
}
