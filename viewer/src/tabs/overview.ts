import { reveal } from "../address";
import type { TimelineFacts } from "../data/manifest";
import {
  cell,
  findTable,
  type Group,
  pageTime,
  type Row,
  type Section,
  type Table,
} from "../data/results";
import type { Source } from "../data/source";
import { button, element, hint, note } from "../dom";
import { count, duration, plural, sentence } from "../format";
import { runPicture } from "../timeline/outline";
import { card, showSections } from "./sections";
import type { Context } from "./context";

/** Key figures of the summary, which has no labels for them: group, key and label. */
const HEADLINES = [
  ["run", "elapsed_ns", "Elapsed"],
  ["run", "productivity", "Productivity"],
  ["sync", "share", "Waiting to collect"],
  ["gc", "time_ns", "Time in GC"],
  ["pause", "p99_ns", "Pause, p99"],
  ["pause", "max_ns", "Longest pause"],
  ["heap", "max_live_bytes", "Peak live data"],
  ["heap", "max_size_bytes", "Peak heap"],
  ["heap", "allocation_bytes_per_second", "Allocation"],
  ["caps", "count", "Capabilities"],
  ["threads", "created", "Threads"],
];

function headlines(sections: Section[]): Section {
  const figures = HEADLINES.flatMap(([name, key, label]) => {
    const group = sections.find(
      (each): each is Group => each.kind === "group" && each.key === name,
    );
    const figure = group?.figures.find((each) => each.key === key);
    return figure ? { ...figure, key: `${name}.${key}`, label } : [];
  });
  return { kind: "group", key: null, label: null, figures };
}

function finding(table: Table, row: Row): HTMLElement {
  const value = (key: string) => cell(table, row, key);
  const [from, until] = [value("from_ns"), value("until_ns")];
  const cause = value("caused_by");
  const [start, end] = [pageTime(from), pageTime(until)];
  const leads = start !== undefined && end !== undefined && start <= end;
  const show = () => reveal({ from: start!, until: end! });
  const grade = value("grade")?.text;
  const title = [
    element("code", {}, value("id")?.text),
    element("strong", {}, value("title")?.text),
    grade && element("span.badge", {}, grade),
    cause && element("small", {}, `follows from ${cause.text}`),
  ];
  const made = element(
    "article.finding",
    { "data-id": value("id")?.text },
    element(
      "h3",
      {},
      ...title,
      leads && button(`${from!.text} to ${until!.text} →`, show, { class: "link" }),
    ),
    element("p", {}, value("message")?.text),
    element("p", {}, element("b", {}, "Try: "), value("advice")?.text),
    element("p.note", {}, element("code", {}, value("command")?.text)),
  );
  if (leads) {
    made.classList.add("leads");
    // Selecting the advice, to copy it, is no click.
    made.addEventListener("click", (event) => {
      if (!(event.target instanceof HTMLButtonElement) && getSelection()?.isCollapsed) show();
    });
  }
  return made;
}

/** What the timeline cannot show of this log. */
function caveats(facts: TimelineFacts, source: Source): string[] {
  const kept = {
    all: "",
    messages: " Of raw events it has only messages, markers and labels.",
    none: " It has no raw events.",
  };
  const parts = facts.part_starts_ns.length;
  const notes = [
    source.resolution > 0 &&
      `This file sums ${count(facts.events)} events at a resolution of ${duration(source.resolution)}, ` +
        `or finer around the longest pauses.${kept[source.kept]} \`evscope view\` has everything.`,
    source.resolution === 0 &&
      source.kept !== "all" &&
      `This file has the whole timeline.${kept[source.kept]} \`evscope view\` has everything.`,
    facts.gap_count > 0 &&
      `The log is damaged or cut short in ${plural(facts.gap_count, "place")}, hatched in red. ` +
        sentence(facts.gaps[0].text),
    parts > 1 &&
      `The file holds ${parts} logs, drawn end to end. Times in tables are each log's own.`,
    facts.spans_without_lane > 0 &&
      `${plural(facts.spans_without_lane, "span")} found no room under a thread, and show only by name.`,
    facts.lacks_names &&
      "There are too many distinct names to keep them all; later ones are blank.",
    facts.lacks_caps && "Capabilities from 512 up are not drawn.",
  ];
  return notes.filter((each) => typeof each === "string");
}

export function overview(sections: Section[], context: Context) {
  const { source, manifest, tiles } = context.input;
  const facts = manifest.timeline!;
  const table = findTable(sections, "findings");
  const notes = caveats(facts, source).map(note);
  const caption = hint(
    "Activity is full height when every capability is busy. Below it are the longest pause and " +
      "the heap at each time. Drag to select a range for every tab; click to open the timeline.",
  );
  const picture = element("div", {}, runPicture(facts, tiles!, context.signal), caption, ...notes);
  const remarks = sections.filter((each) => each.kind === "note");
  const findings = [
    ...(table?.rows.map((row) => finding(table, row)) ?? []),
    ...remarks.map((remark) => note(remark.label)),
  ];
  const rest = sections.filter((each) => each !== table && each.kind !== "note");
  return [
    ...showSections([headlines(sections)], context),
    card("Findings", true, element("div", {}, ...findings)),
    card("The run", true, picture),
    ...showSections(rest, context),
  ];
}
