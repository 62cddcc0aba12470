// The panel under the timeline: raw events, the selection's statistics, search and bookmarks.
import { changeView, view } from "../address";
import { type Range, type TimelineFacts, wholeRun } from "../data/manifest";
import { type RawEvent, readEvents, type Source } from "../data/source";
import type { Tiles } from "../data/tiles";
import { button, choices, clamp, element, fill, showFailure } from "../dom";
import { duration, foldCase, instant, plural, share } from "../format";
import { onDrag } from "./gestures";
import { statistics } from "./measure";
import { flatten, type Track } from "./tracks";

const PANES = ["Events", "Selection", "Search", "Bookmarks"] as const;
type Pane = (typeof PANES)[number];

const EVENTS_AT_ONCE = 100;
const MOST_RESULTS = 500;
const USE_VIEW = "`evscope view` on the log has them all.";

export interface Navigator {
  goTo(time: number): void;
  showTrack(track: Track): void;
  redraw(): void;
}

/** A search for "17", "#17" or "thread 17" is for that thread. */
export function threadSought(search: string): number | undefined {
  const digits = /^(?:thread\s*)?#?(\d+)$/i.exec(search.trim())?.[1];
  return digits === undefined ? undefined : Number(digits);
}

const hint = (text: string) => element("p.hint", {}, text);

export class Drawer {
  readonly root: HTMLElement;
  /** What the search has found, in order of time. */
  found: RawEvent[] = [];
  private step = -1;
  private readonly panes: Record<Pane, HTMLElement>;
  private readonly tabs;
  /** What each pane shows or is fetching. An answer to anything else comes too late. */
  private readonly asked: Partial<Record<Pane, unknown>> = {};

  constructor(
    private readonly source: Source,
    private readonly facts: TimelineFacts,
    private readonly tiles: Tiles,
    private readonly tracks: Track[],
    private readonly navigator: Navigator,
  ) {
    const panes = PANES.map((name) => element("div.pane", { "data-pane": name, tabindex: 0 }));
    const [Events, Selection, Search, Bookmarks] = panes;
    const grip = element("div.grip", { title: "Drag to resize" });
    this.panes = { Events, Selection, Search, Bookmarks };
    this.tabs = choices(PANES, (chosen) =>
      panes.forEach((each, i) => (each.hidden = PANES[i] !== chosen)),
    );
    this.root = element("section.drawer", {}, grip, this.tabs.root, ...panes);
    this.tabs.root.append(
      element("small", {}, "Events follow the pointer; a click pins them, and Esc lets go."),
    );
    this.open("Events");
    this.listEvents(view.window?.from ?? 0).catch(showFailure);
    onDrag(grip, () => ({
      move: ({ y }) => {
        this.root.style.height = `${clamp(this.root.offsetHeight - y, 34, innerHeight - 220)}px`;
      },
    }));
  }

  open(pane: Pane): void {
    this.tabs.press(pane);
  }

  /** Brings the panes up to date with the view. */
  update(): void {
    const changed = (pane: Pane, value: unknown) => {
      const before = this.asked[pane];
      this.asked[pane] = value;
      return before !== value;
    };
    if (changed("Bookmarks", view.bookmarks)) this.listBookmarks();
    if (changed("Search", view.search)) this.search(view.search).catch(showFailure);
    if (changed("Selection", view.selection)) this.measure(view.selection).catch(showFailure);
  }

  private eventRow(event: RawEvent, cap?: number): HTMLElement {
    const time = button(instant(event.time), () => this.navigator.goTo(event.time), {
      class: "link",
    });
    return element(
      cap !== undefined && event.cap !== cap ? "tr.faint" : "tr",
      {},
      element("td", {}, time),
      element("td", {}, event.cap === null ? "" : `cap ${event.cap}`),
      element("td.text", {}, event.text),
    );
  }

  /** From `from` on. Those of other capabilities than `cap` are fainter. */
  async listEvents(from: number, cap?: number): Promise<void> {
    const query = {
      from: Math.max(0, Math.floor(from)),
      until: this.facts.until_ns,
      limit: EVENTS_AT_ONCE,
    };
    const events: RawEvent[] = [];
    let reached = query.until;
    this.asked.Events = query;
    await readEvents(this.source, query, (page) => {
      events.push(...page.events.slice(0, 10 * EVENTS_AT_ONCE));
      reached = page.until;
      return this.asked.Events === query;
    });
    if (this.asked.Events !== query) return;
    const later = () => void this.listEvents(reached + 1, cap).catch(showFailure);
    const { kept } = this.source;
    fill(this.panes.Events, [
      kept === "messages" && hint(`This file has room for messages and markers only. ${USE_VIEW}`),
      kept === "none" && hint(`This file has no room for raw events. ${USE_VIEW}`),
      kept !== "none" && events.length === 0 && hint("There are no events from here on."),
      element("table.events", {}, ...events.map((event) => this.eventRow(event, cap))),
      reached < query.until && button("Later events", later),
    ]);
    this.panes.Events.scrollTop = 0;
  }

  private async measure(range: Range | null): Promise<void> {
    if (!range) {
      fill(this.panes.Selection, [
        hint("Drag along the time axis, or hold Shift and drag, to select."),
      ]);
      return;
    }
    this.open("Selection");
    const pieces = await this.tiles.toMeasure(range);
    if (this.asked.Selection !== range) return;
    const { exact, tables } = statistics(pieces, range, this.tracks);
    const flags = `--from ${instant(range.from)} --until ${instant(range.until)}`;
    const quality = exact ? "Exact" : "~ Estimated from tiles; `evscope view` is exact";
    fill(this.panes.Selection, [
      element(
        "p.headline",
        {},
        element("strong", {}, duration(range.until - range.from)),
        this.facts.part_starts_ns.length < 2 && element("code", {}, flags),
        element(exact ? "span.badge" : "span.badge.coarse", {}, quality),
      ),
      element("div.tables", {}, ...tables),
    ]);
  }

  private async search(text: string): Promise<void> {
    const [pane, whole, thread] = [this.panes.Search, wholeRun(this.facts), threadSought(text)];
    const holds = (name: string) => foldCase(name).includes(foldCase(text));
    const [status, table] = [hint("Searching…"), element("table.events")];
    const found: RawEvent[] = (this.found = []);
    this.step = -1;
    if (!text) {
      fill(pane, [hint("Search for a message, a marker, a label, or a thread by its number.")]);
      return;
    }
    const tracks = flatten(this.tracks)
      .filter((track) =>
        thread === undefined
          ? holds(track.title)
          : track.title === `Thread ${thread}` || track.note === `#${thread}`,
      )
      .map((track) => button(track.title, () => this.navigator.showTrack(track)));
    fill(pane, [status, tracks.length > 0 && element("p.chips", {}, "Tracks", ...tracks), table]);
    this.open("Search");

    const take = (events: RawEvent[]) => {
      for (const event of events.slice(0, MOST_RESULTS - found.length)) {
        found.push(event);
        table.append(this.eventRow(event));
      }
      this.navigator.redraw();
    };
    if (this.source.kept === "none") {
      const markers = this.facts.markers.map((marker) => {
        return { time: marker.time_ns, cap: null, text: this.facts.names[marker.name] };
      });
      take(markers.filter((marker) => holds(marker.text)));
    }
    const wanted =
      thread === undefined ? { messages: true, match: text } : { match: `thread ${thread}` };
    await readEvents(this.source, { ...whole, ...wanted, limit: MOST_RESULTS }, (page) => {
      if (this.found !== found) return false;
      status.textContent = `Searching… ${share((page.until - whole.from) / (whole.until - whole.from))}`;
      take(page.events);
      return true;
    });
    const scope = { all: "", messages: "messages, markers and labels", none: "markers" }[
      this.source.kept
    ];
    status.textContent =
      `${found.length === MOST_RESULTS ? "The first " : ""}${plural(found.length, "match", "matches")}.` +
      (found.length > 0 ? " Enter goes to the next." : "") +
      (scope &&
        ` This file keeps only ${scope}; \`evscope view\` has all events, and searches messages, markers and labels.`);
  }

  goToMatch(direction: 1 | -1): void {
    const rows = this.panes.Search.querySelectorAll("tr");
    if (rows.length === 0) return;
    rows[this.step]?.classList.remove("current");
    this.step = (Math.max(this.step, -direction) + direction + rows.length) % rows.length;
    rows[this.step].classList.add("current");
    rows[this.step].scrollIntoView({ block: "nearest" });
    this.navigator.goTo(this.found[this.step].time);
  }

  private listBookmarks(): void {
    const rows = view.bookmarks.map((bookmark) => {
      const name = element("input", { value: bookmark.name, "aria-label": "Name of the bookmark" });
      const remove = () =>
        changeView({ bookmarks: view.bookmarks.filter((each) => each !== bookmark) });
      name.addEventListener("input", () => {
        bookmark.name = name.value;
        changeView({});
      });
      const go = button(instant(bookmark.time), () => this.navigator.goTo(bookmark.time), {
        class: "link",
      });
      return element("p.chips", {}, go, name, button("Remove", remove));
    });
    fill(this.panes.Bookmarks, [...rows, hint("B bookmarks the cursor. The address keeps them.")]);
  }
}
