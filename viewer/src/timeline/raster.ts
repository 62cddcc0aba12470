// Columns painted pixel by pixel. A canvas takes far longer over a path of a thousand thin boxes.
import { element } from "../dom";

const canvas = element("canvas");
const scratch = canvas.getContext("2d", { willReadFrequently: true })!;
const pixelsByColour = new Map<string, number>();
let image = new ImageData(1, 1);
let pixels = new Uint32Array(image.data.buffer);

function pixelOf(cssColour: string): number {
  if (!pixelsByColour.has(cssColour)) {
    scratch.fillStyle = cssColour; // which reads back as #rrggbb
    const hex = `${scratch.fillStyle.slice(1)}ff`;
    const bytes = Uint8Array.from([0, 2, 4, 6], (at) => parseInt(hex.slice(at, at + 2), 16));
    pixelsByColour.set(cssColour, new Uint32Array(bytes.buffer)[0]);
  }
  return pixelsByColour.get(cssColour)!;
}

/** The picture of one track. Only the latest may be used, since all share their pixels. */
export class Raster {
  constructor(
    private readonly width: number,
    private readonly height: number,
  ) {
    if (image.width !== width || image.height < height) {
      [canvas.width, canvas.height] = [width, height];
      image = new ImageData(width, height);
      pixels = new Uint32Array(image.data.buffer);
    }
    pixels.fill(0, 0, width * height);
  }

  /** Heights count from the floor. The colour must be opaque. */
  fill(cssColour: string, from: Int32Array, to: Int32Array): void {
    const [{ width, height }, pixel, out] = [this, pixelOf(cssColour), pixels];
    for (let x = 0; x < width; x++)
      for (let y = height - to[x], end = height - from[x]; y < end; y++) out[y * width + x] = pixel;
  }

  paint(context: CanvasRenderingContext2D, top: number): void {
    const { width, height } = this;
    scratch.putImageData(image, 0, 0, 0, 0, width, height);
    context.imageSmoothingEnabled = false;
    context.drawImage(canvas, 0, 0, width, height, 0, top, width, height);
  }
}
