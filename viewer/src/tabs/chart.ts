// uPlot, with our colours, units and sizes.
import uPlot from "uplot";
import type { Range } from "../data/manifest";
import { element, onWidth } from "../dom";
import { instant, roundStep, trimmed } from "../format";
import { colour, onTheme } from "../theme";

export interface Axis {
  label: string;
  format: (value: number) => string;
  options?: uPlot.Axis;
  scale?: uPlot.Scale;
}

export interface Series {
  label: string;
  colour: string;
  values: (number | null)[];
  shape: "line" | "area" | "stack" | "bars" | "spikes" | "dots";
  /** For the legend, where `values` are sums. */
  own?: (number | null)[];
}

export interface Chart {
  x: Axis;
  y: Axis;
  xs: number[];
  series: Series[];
  /** Stretches of x where data was lost. */
  gaps?: Range[];
  height?: number;
}

export function timeAxis(label = "Time"): Axis {
  const values = (_: uPlot, times: number[], _axis: number, _space: number, step: number) =>
    times.map((time) => instant(time, step).replace("s", " s"));
  const incrs = Array.from({ length: 50 }, (_, i) => roundStep(10 ** (i / 3) * 0.9));
  return { label, format: (time) => instant(time, 1000), options: { values, incrs, space: 70 } };
}

export const POWERS_OF_TWO = Array.from({ length: 60 }, (_, i) => 2 ** i);

function axisOf({ label, format, options }: Axis, size: number): uPlot.Axis {
  const font = `11px ${getComputedStyle(document.body).fontFamily}`;
  const line = { stroke: () => colour("grid"), width: 1 };
  const values = (_: uPlot, splits: (number | null)[]) =>
    splits.map((value) => (value === null ? "" : trimmed(format(value))));
  const stroke = () => colour("muted");
  const look = { font, labelFont: font, labelSize: 18, size, stroke, grid: line, ticks: line };
  return { label, ...look, values, ...options };
}

/** Bars in bins one unit wide, which `count` series share. */
function sideBySide(index: number, count: number): uPlot.Series.PathBuilder {
  const width = 0.84 / count;
  const each = (value: (x: number) => number) => ({
    unit: 1 as const,
    values: (plot: uPlot) => Array.from(plot.data[0], value),
  });
  const disp = { x0: each((x) => x - 0.42 + index * width), size: each(() => width) };
  return uPlot.paths.bars!({ disp });
}

function seriesOf(series: Series, y: Axis, index: number, count: number): uPlot.Series {
  const stroke = () => colour(series.colour);
  const value = (_: uPlot, _sum: number, _series: number, at: number | null) => {
    const own = at === null ? null : (series.own ?? series.values)[at];
    return own === null ? "" : y.format(own);
  };
  const common = { label: series.label, stroke, value, spanGaps: true };
  const few = { show: series.values.length === 1, size: 7, fill: stroke };
  const solid = { width: 0, points: { show: false }, fill: stroke };
  const shapes: Record<Series["shape"], uPlot.Series> = {
    line: { width: 1.75, points: few },
    area: { width: 1.75, points: few, fill: () => `${stroke()}30` },
    stack: { width: 0, points: few, fill: stroke },
    dots: { width: 1.75, points: { show: true, size: 6, fill: stroke } },
    bars: { ...solid, paths: sideBySide(index, count) },
    spikes: { ...solid, paths: uPlot.paths.bars!({ size: [1, 3, 3] }) },
  };
  return { ...common, ...shapes[series.shape] };
}

/** Each series comes to lie on those before it. The tallest is first, as it is drawn first. */
export function stacked(series: Series[]): Series[] {
  const sums: number[] = [];
  return series
    .map((each) => {
      const values = each.values.map((value, i) => (sums[i] = (sums[i] ?? 0) + (value ?? 0)));
      return { ...each, values, own: each.values };
    })
    .reverse();
}

function paintGaps(plot: uPlot, gaps: Range[]): void {
  const { ctx: context, bbox } = plot;
  if (gaps.length === 0) return;
  context.save();
  context.beginPath();
  context.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  context.clip();
  context.beginPath();
  for (const gap of gaps) {
    const [left, right] = [gap.from, gap.until].map((x) => plot.valToPos(x, "x", true));
    context.rect(left - 1, bbox.top, right - left + 2, bbox.height);
  }
  context.clip();
  context.fillStyle = colour("veil");
  context.fill();
  context.beginPath();
  for (let x = -bbox.height; x < bbox.width; x += 10 * devicePixelRatio) {
    context.moveTo(bbox.left + x, bbox.top + bbox.height);
    context.lineTo(bbox.left + x + bbox.height, bbox.top);
  }
  context.strokeStyle = colour("danger");
  context.lineWidth = devicePixelRatio;
  context.stroke();
  context.restore();
}

export function showChart({ x, y, xs, series, gaps = [], height = 220 }: Chart): HTMLElement {
  const holder = element("div.chart", { role: "img", "aria-label": `${y.label} by ${x.label}` });
  const fromZero: uPlot.Scale = { range: (_, _least, most) => [0, most * 1.05 || 1] };
  let plot: uPlot | undefined;

  // Hiding one of a stack would leave its height under the next one's name.
  holder.classList.toggle(
    "stacked",
    series.some((each) => each.own),
  );
  onWidth(holder, (width) => {
    const options: uPlot.Options = {
      width,
      height,
      padding: [10, 24, 0, 0],
      scales: { x: { time: false, ...x.scale }, y: y.scale ?? fromZero },
      axes: [axisOf(x, 28), axisOf(y, 66)],
      hooks: { draw: [(drawn) => paintGaps(drawn, gaps)] },
      cursor: { y: false, points: { show: false } },
      legend: { markers: { width: 0, fill: (_, i) => `var(--${series[i - 1]?.colour})` } },
      series: [
        // Named only while the pointer gives it a value.
        { value: (_, value) => (value === null ? "" : `${x.label} ${x.format(value)}`) },
        ...series.map((each, i) => seriesOf(each, y, i, series.length)),
      ],
    };
    if (plot) plot.setSize({ width, height });
    else plot = new uPlot(options, [xs, ...series.map((each) => each.values)], holder);
    // A stack is drawn from the top, but listed from its largest band.
    holder
      .querySelectorAll<HTMLElement>(".stacked .u-series")
      .forEach((row, i) => (row.style.order = `${-i}`));
  });
  onTheme(() => plot?.redraw(false, true));
  return holder;
}
