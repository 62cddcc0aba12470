// The view, kept in the fragment of the address, so that a link or a reload shows the same.
import type { Range } from "./data/manifest";

export interface Bookmark {
  time: number;
  name: string;
}

export interface View {
  tab: string;
  /** null shows the whole run. */
  window: Range | null;
  selection: Range | null;
  search: string;
  bookmarks: Bookmark[];
  /** The sections that are not folded as they were at first. */
  toggled: string[];
}

function parseRange(text: string | null): Range | null {
  const [, from, until] = (/^([^-]+)-([^-]+)$/.exec(text ?? "") ?? []).map(Number);
  return from >= 0 && until >= from && Number.isFinite(until) ? { from, until } : null;
}

function parse(): View {
  const values = new URLSearchParams(location.hash.slice(1));
  const bookmarks = values.getAll("mark").map((text) => /^(\d{1,16})_(.*)$/.exec(text));
  return {
    tab: values.get("tab") ?? "",
    window: parseRange(values.get("ns")),
    selection: parseRange(values.get("select")),
    search: values.get("find") ?? "",
    bookmarks: bookmarks.flatMap((parts) => (parts ? { time: +parts[1], name: parts[2] } : [])),
    toggled: values.getAll("fold"),
  };
}

function fragment(): string {
  const values = new URLSearchParams({ tab: view.tab });
  const text = (range: Range) => `${Math.floor(range.from)}-${Math.ceil(range.until)}`;
  if (view.window) values.set("ns", text(view.window));
  if (view.selection) values.set("select", text(view.selection));
  if (view.search) values.set("find", view.search);
  for (const { time, name } of view.bookmarks) values.append("mark", `${time}_${name}`);
  for (const key of view.toggled) values.append("fold", key);
  return `#${values.toString()}`;
}

export const view = parse();
const listeners: (() => void)[] = [];
const SAVE_DELAY_MS = 150; // browsers refuse to have the address changed at every frame
let saving = 0;

export function onView(listener: () => void): void {
  listeners.push(listener);
}

/** A change of tab is a step that Back undoes. */
export function changeView(change: Partial<View>): void {
  const isStep = change.tab !== undefined && change.tab !== view.tab && view.tab !== "";
  const save = () => history.replaceState(null, "", fragment());
  clearTimeout(saving);
  if (isStep) save();
  Object.assign(view, change);
  if (isStep) history.pushState(null, "", fragment());
  else saving = window.setTimeout(save, SAVE_DELAY_MS);
  listeners.forEach((listener) => listener());
}

addEventListener("hashchange", () => {
  clearTimeout(saving);
  Object.assign(view, parse());
  listeners.forEach((listener) => listener());
});

/** Shows a stretch of time on the timeline, selected and with some room on either side. */
export function reveal(range: Range): void {
  const margin = Math.max((range.until - range.from) * 0.25, 500);
  const window = { from: Math.max(0, range.from - margin), until: range.until + margin };
  changeView({ tab: "timeline", window, selection: range });
}
