// The toolbar, pointer and keys of the timeline.
import { changeView, onView, reveal, view } from "../address";
import { STYLES } from "../data/kinds";
import type { Range } from "../data/manifest";
import { button, clamp, element, fill, legend, showFailure } from "../dom";
import { instant, plural } from "../format";
import { type Drag, onDrag, type Point, pointIn } from "./gestures";
import type { Timeline } from "./timeline";
import { describe, sliceAt } from "./tooltip";
import type { Track } from "./tracks";

const ZOOM_STEP = 1.6;
const PAN_STEP = 0.15;
const WHEEL_PIXELS_PER_DOUBLING = 220;
const SETTLE_MS = 90;

export class Controls {
  private readonly tooltip = element("div.tooltip", { role: "tooltip", hidden: true });
  private readonly search = element("input", {
    type: "search",
    placeholder: "Message, label or thread   /",
    "aria-label": "Search for a message, label or thread",
  });
  /** Where the pointer is along the plot, while it is over it. */
  private pointerX?: number;
  private settling = 0;

  constructor(private readonly timeline: Timeline) {
    const { canvas, ruler } = timeline;
    timeline.root.append(this.tooltip);
    this.fillToolbar();
    for (const target of [canvas, ruler]) {
      target.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
      target.addEventListener("pointermove", (event) => this.hover(event));
      target.addEventListener("pointerleave", () => this.leave());
    }
    onDrag(ruler, (start) => this.select(start));
    onDrag(canvas, (start, event) =>
      event.shiftKey ? this.select(start) : this.grab(start, event),
    );
    canvas.addEventListener("dblclick", (event) => {
      const point = pointIn(canvas, event);
      const hit = this.sliceAt(point);
      if (hit) reveal({ from: hit.from, until: hit.until });
      else timeline.zoom(1 / 4, this.timeAt(point.x));
    });
    addEventListener("keydown", (event) => this.press(event));
    onView(() => (this.tooltip.hidden = true));
  }

  private fillToolbar(): void {
    const { timeline, search } = this;
    const tool = (text: string, label: string, key: string, act: () => void) =>
      button(text, act, { "aria-label": label, title: `${label} (${key})` });
    let typing = 0;
    const seek = () => changeView({ search: search.value });

    search.value = view.search;
    onView(() => document.activeElement !== search && (search.value = view.search));
    search.addEventListener("input", () => {
      clearTimeout(typing);
      typing = window.setTimeout(seek, 2 * SETTLE_MS);
    });
    search.addEventListener("keydown", (event) => {
      if (event.key === "Escape") timeline.scroller.focus();
      if (event.key !== "Enter") return;
      if (search.value === view.search) timeline.drawer.goToMatch(event.shiftKey ? -1 : 1);
      else seek();
    });
    const zooms = element(
      "div.choices",
      {},
      tool("−", "Zoom out", "S", () => timeline.zoom(ZOOM_STEP)),
      tool("+", "Zoom in", "W", () => timeline.zoom(1 / ZOOM_STEP)),
      tool("All", "Show the whole run", "0", () => changeView({ window: null })),
    );
    const bookmark = tool("Bookmark", "Bookmark the cursor", "B", () => this.bookmark());
    fill(timeline.toolbar, [
      search,
      zooms,
      bookmark,
      timeline.status,
      this.gapButton(),
      legend([...STYLES.cap.layers.slice(0, 4), ...STYLES.row.layers.slice(1)]),
    ]);
  }

  private gapButton(): HTMLElement | null {
    const { gaps, gap_count } = this.timeline.facts;
    let next = 0;
    const show = () => {
      const gap = gaps[next++ % gaps.length];
      reveal({ from: gap.from_ns, until: gap.until_ns });
    };
    if (gap_count === 0) return null;
    return button(plural(gap_count, "gap"), show, { class: "danger", title: gaps[0].text });
  }

  private timeAt(x: number): number {
    const { from, until } = this.timeline.shown();
    return from + (until - from) * clamp(x / this.timeline.canvas.clientWidth, 0, 1);
  }

  /** What keys act on: the pointer, or else the pinned cursor if in view, or else the middle. */
  private focusTime(): number {
    const [{ from, until }, { cursor }] = [this.timeline.shown(), this.timeline];
    if (this.pointerX !== undefined) return this.timeAt(this.pointerX);
    return cursor !== null && cursor >= from && cursor <= until ? cursor : (from + until) / 2;
  }

  private sliceAt({ x, y }: Point) {
    const [{ scene }, track] = [this.timeline, this.timeline.trackAt(y)];
    return scene && track && track.lanes.length > 0 ? sliceAt(scene, track, x) : undefined;
  }

  private capOf(track: Track | undefined): number | undefined {
    const isCap = track?.type === "cap" && track.boxes;
    return isCap ? this.timeline.facts.lanes[track.lanes[0]].owner : undefined;
  }

  private wheel(event: WheelEvent): void {
    const { timeline } = this;
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    const { from, until } = timeline.shown();
    event.preventDefault();
    if (event.altKey) {
      timeline.scroller.scrollTop += down;
    } else if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
      timeline.pan(((across || down) * (until - from)) / timeline.canvas.clientWidth);
    } else {
      // A pinch arrives as a wheel with Ctrl, in much smaller steps.
      const doublings = clamp((down * (event.ctrlKey ? 4 : 1)) / WHEEL_PIXELS_PER_DOUBLING, -1, 1);
      timeline.zoom(2 ** doublings, this.timeAt(pointIn(timeline.canvas, event).x));
    }
  }

  private grab(start: Point, event: PointerEvent): Drag {
    const { timeline } = this;
    const [before, top] = [timeline.shown(), timeline.scroller.scrollTop];
    const pixel = (before.until - before.from) / timeline.canvas.clientWidth;
    event.preventDefault();
    timeline.scroller.focus({ preventScroll: true });
    return {
      move: ({ x, y }) => {
        timeline.scroller.scrollTop = top + start.y - y;
        timeline.pan((start.x - x) * pixel, before);
      },
      click: () => {
        const time = this.sliceAt(start)?.from ?? Math.round(this.timeAt(start.x));
        timeline.pin(time, this.capOf(timeline.trackAt(start.y)));
        timeline.drawer.open("Events");
      },
    };
  }

  private select(start: Point): Drag {
    const { timeline } = this;
    const upTo = ({ x }: Point): Range => {
      const ends = [start.x, x].map((each) => Math.round(this.timeAt(each)));
      return { from: Math.min(...ends), until: Math.max(...ends) };
    };
    return {
      move: (point) => {
        timeline.draft = upTo(point);
        timeline.redraw();
      },
      drop: (point) => {
        timeline.draft = null;
        changeView({ selection: upTo(point) });
      },
      click: () => changeView({ selection: null }),
    };
  }

  private hover(event: PointerEvent): void {
    const { timeline, tooltip } = this;
    const { x, y } = pointIn(timeline.canvas, event);
    const { scene } = timeline;
    this.leave();
    this.pointerX = x;
    if (event.buttons !== 0 || !scene) return;

    const track = y >= 0 ? timeline.trackAt(y) : undefined;
    const columns = track && timeline.columns.get(track);
    const flag = y < 0 && timeline.flags.filter((each) => scene.scale.x(each.time) <= x + 3).at(-1);
    if (timeline.cursor === null) {
      const list = () => timeline.drawer.listEvents(this.timeAt(x - 1), this.capOf(track));
      this.settling = window.setTimeout(() => void list().catch(showFailure), SETTLE_MS);
    }
    if (columns) fill(tooltip, describe(scene, track, columns, x));
    else if (flag && x - scene.scale.x(flag.time) < 120)
      fill(tooltip, [element("strong", {}, flag.name), element("small", {}, instant(flag.time))]);
    else return;
    tooltip.hidden = false;
    const beside = (at: number, size: number, room: number) =>
      `${at + 14 + size > room ? Math.max(0, at - 10 - size) : at + 14}px`;
    tooltip.style.left = beside(event.clientX, tooltip.offsetWidth, innerWidth);
    tooltip.style.top = beside(event.clientY, tooltip.offsetHeight, innerHeight);
  }

  private leave(): void {
    clearTimeout(this.settling);
    this.tooltip.hidden = true;
    this.pointerX = undefined;
  }

  private bookmark(): void {
    const added = {
      time: Math.round(this.focusTime()),
      name: `Bookmark ${view.bookmarks.length + 1}`,
    };
    changeView({ bookmarks: [...view.bookmarks, added].sort((a, b) => a.time - b.time) });
    this.timeline.drawer.open("Bookmarks");
  }

  private selectEnd(end: keyof Range): void {
    const range = { ...(view.selection ?? this.timeline.shown()), [end]: this.focusTime() };
    const ends = [range.from, range.until].map(Math.round);
    changeView({ selection: { from: Math.min(...ends), until: Math.max(...ends) } });
  }

  private press(event: KeyboardEvent): void {
    const { timeline } = this;
    const isBusy = (event.target as Element).closest("input, dialog, nav") && event.key.length > 1;
    if (view.tab !== "timeline" || event.target instanceof HTMLInputElement || isBusy) return;
    if (event.ctrlKey || event.metaKey) return;
    const { from, until } = timeline.shown();
    const actions: [string, () => void][] = [
      ["w + =", () => timeline.zoom(1 / ZOOM_STEP, this.focusTime())],
      ["s -", () => timeline.zoom(ZOOM_STEP, this.focusTime())],
      ["a arrowleft", () => timeline.pan((from - until) * PAN_STEP)],
      ["d arrowright", () => timeline.pan((until - from) * PAN_STEP)],
      ["0", () => changeView({ window: null })],
      ["f", () => view.selection && reveal(view.selection)],
      ["[", () => this.selectEnd("from")],
      ["]", () => this.selectEnd("until")],
      ["b", () => this.bookmark()],
      ["/", () => this.search.select()],
      [
        "e",
        () => {
          timeline.pin(Math.round(this.focusTime()));
          timeline.drawer.open("Events");
        },
      ],
      [
        "escape",
        () => {
          timeline.pin(null);
          changeView({ selection: null });
        },
      ],
    ];
    const action = actions.find(([keys]) => keys.split(" ").includes(event.key.toLowerCase()));
    if (!action || (event.altKey && event.key.length > 1)) return;
    event.preventDefault();
    action[1]();
  }
}

export const KEYS = [
  ["Wheel, W, S", "Zoom at the pointer"],
  ["Drag, Shift+wheel, A, D", "Pan"],
  ["Alt+wheel, ↑, ↓", "Scroll the tracks"],
  ["0", "Show the whole run"],
  ["Shift+drag, drag on the axis, [ and ]", "Select a range"],
  ["Double click", "Select a slice and zoom to it"],
  ["F", "Zoom to the selection"],
  ["Click, E", "Pin the cursor, and list the events there"],
  ["B", "Bookmark the cursor"],
  ["/", "Search; Enter goes to the next match"],
  ["Esc", "Drop the selection and the cursor"],
];
