// Turns slices and bins into one number for each kind and column of pixels.
import type { Range } from "../data/manifest";
import { binOf, type Channel, KINDS, type Slices } from "../data/tile";
import type { Piece } from "../data/tiles";
import type { Track } from "./tracks";

export class Scale implements Range {
  readonly from: number;
  readonly until: number;
  /** Nanoseconds to a pixel. */
  readonly pixel: number;

  constructor(
    range: Range,
    readonly width: number,
  ) {
    this.from = range.from;
    this.until = range.until;
    this.pixel = (range.until - range.from) / width;
  }

  x(time: number): number {
    return (time - this.from) / this.pixel;
  }

  time(x: number): number {
    return this.from + x * this.pixel;
  }
}

/** By kind: the mean number of slices open, the greatest level, or the amount per nanosecond. */
export type Columns = (Float64Array | undefined)[];

/** Calls `visit` with each of a lane's slices that touches `range`, and with its part in it. */
export function eachSlice(
  piece: Piece,
  lane: number,
  range: Range,
  visit: (slices: Slices, index: number, from: number, until: number) => void,
  leastLength = 0,
): void {
  const slices = piece.tile.slices(lane);
  const [least, most] = [Math.max(range.from, piece.from), Math.min(range.until, piece.until)];
  for (let i = 0; slices && i < slices.from.length; i++) {
    const from = Math.max(slices.from[i], least);
    const until = Math.min(slices.until[i], most);
    if (until - from < leastLength) continue;
    if (from < until || slices.from[i] === slices.until[i]) visit(slices, i, from, until);
  }
}

/** The same for a channel's bins that are not empty. `part` is how much of the bin is in `range`. */
export function eachBin(
  piece: Piece,
  key: number,
  range: Range,
  visit: (value: number, from: number, until: number, part: number) => void,
): void {
  const { tile } = piece;
  const channel = tile.channels.get(key);
  if (!channel) return;
  const [least, most] = [Math.max(range.from, piece.from), Math.min(range.until, piece.until)];
  const origin = tile.binStart(channel.firstBin);
  const first = Math.max(0, Math.floor((least - origin) / tile.binWidth));
  for (let i = first; i < channel.binCount && origin + i * tile.binWidth <= most; i++) {
    const value = binOf(channel, i);
    if (value === 0) continue;
    const start = Math.max(origin + i * tile.binWidth, tile.from);
    const end = Math.max(Math.min(origin + (i + 1) * tile.binWidth, tile.until), start + 1);
    const from = Math.max(start, least);
    const until = Math.min(end, most);
    if (from < until) visit(value, from, until, (until - from) / (end - start));
  }
}

/** Raises the columns between two fractional positions to a level, or shares an amount among them. */
function spread(
  values: Float64Array,
  isLevel: boolean,
  amount: number,
  left: number,
  right: number,
) {
  const first = Math.min(Math.floor(left), values.length - 1);
  const last = Math.min(Math.ceil(right), values.length) - 1;
  if (last <= first) {
    values[first] = isLevel ? Math.max(values[first], amount) : values[first] + amount;
    return;
  }
  const density = amount / (right - left);
  for (let x = first; x <= last; x++)
    if (isLevel) values[x] = Math.max(values[x], amount);
    else values[x] += density * (Math.min(right, x + 1) - Math.max(left, x));
}

/** Where a channel's bins lie, in columns. All of `whole` has data, and `shown` is drawn. */
interface BinPlaces {
  origin: number;
  step: number;
  /** The width of a bin that holds only an instant. */
  least: number;
  whole: Range;
  shown: Range;
}

/**
 * Amounts are divided by `per`; levels have none. Most of a frame is spent here, so it takes no
 * callback: the code that the browser compiles for the first picture then serves every zoom.
 */
function spreadBins(values: Float64Array, channel: Channel, places: BinPlaces, per: number | null) {
  const { origin, step, whole, shown } = places;
  const end = Math.min(channel.binCount, Math.floor((shown.until - origin) / step) + 1);
  for (let i = Math.max(0, Math.floor((shown.from - origin) / step)); i < end; i++) {
    const value = binOf(channel, i);
    if (value === 0) continue;
    const start = Math.max(origin + i * step, whole.from);
    const stop = Math.max(Math.min(origin + (i + 1) * step, whole.until), start + places.least);
    const left = Math.max(start, shown.from);
    const right = Math.min(stop, shown.until);
    if (left >= right) continue;
    const amount = per === null ? value : (value * (right - left)) / (stop - start) / per;
    spread(values, per === null, amount, left, right);
  }
}

function placeBins({ tile, from, until }: Piece, channel: Channel, scale: Scale): BinPlaces {
  return {
    origin: scale.x(tile.binStart(channel.firstBin)),
    step: tile.binWidth / scale.pixel,
    least: 1 / scale.pixel,
    whole: { from: scale.x(tile.from), until: scale.x(tile.until) },
    shown: { from: Math.max(0, scale.x(from)), until: Math.min(scale.width, scale.x(until)) },
  };
}

/** As `spreadBins`, into the columns that are there. */
function spreadSlices(
  columns: Columns,
  slices: Slices,
  piece: Range,
  scale: Scale,
  mode: Track["style"]["mode"],
) {
  const least = Math.max(scale.from, piece.from);
  const most = Math.min(scale.until, piece.until);
  const [isLevel, isRate] = [mode === "level", mode === "rate"];
  const { from: starts, until: ends, kind, value } = slices;
  const [origin, pixel, perNs] = [scale.from, scale.pixel, 1 / scale.pixel];
  for (let i = 0; i < starts.length; i++) {
    const values = columns[kind[i]];
    const length = ends[i] - starts[i];
    const from = starts[i] > least ? starts[i] : least;
    const until = ends[i] < most ? ends[i] : most;
    if (!values || from > until || (from === until && length > 0)) continue;
    let amount = value[i];
    if (isRate) amount *= (length > 0 ? (until - from) / length : 1) * perNs;
    else if (!isLevel) amount = (length > 0 ? until - from : Math.min(1, pixel)) * perNs;
    spread(values, isLevel, amount, (from - origin) * perNs, (until - origin) * perNs);
  }
}

export function columnsOf(track: Track, pieces: Piece[], scale: Scale): Columns {
  const { mode, layers } = track.style;
  const isLevel = mode === "level";
  const columns: Columns = Array.from({ length: KINDS });

  const addSlices = (piece: Piece, lane: number) => {
    const slices = piece.tile.slices(lane);
    if (!slices) return;
    for (const { kind } of layers)
      if (slices.kinds & (1 << kind)) columns[kind] ??= new Float64Array(scale.width);
    spreadSlices(columns, slices, piece, scale, mode);
  };

  const addBins = (piece: Piece, lane: number, kind: number) => {
    const channel = piece.tile.channels.get(lane * KINDS + kind);
    if (!channel) return;
    const values = (columns[kind] ??= new Float64Array(scale.width));
    spreadBins(values, channel, placeBins(piece, channel, scale), isLevel ? null : scale.pixel);
  };

  for (const piece of pieces) {
    for (const lane of track.lanes) {
      if (piece.use === "slices") addSlices(piece, lane);
      else for (const { kind } of layers) addBins(piece, lane, kind);
    }
  }
  return columns;
}
