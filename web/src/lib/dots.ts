/** Draws up to millions of round dots straight into a canvas's pixels. It needs no GPU. */
import { mix } from "./colours";

/** For each pixel of a dot: its offset from the centre, and how much of it is covered. */
export interface Stamp {
  reach: number;
  offsets: Int32Array;
  cover: Uint8Array;
}

export class Dots {
  private image: ImageData;
  private pixels: Uint32Array;
  private static MARGIN = 32; // so that no dot needs clipping

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.image = new ImageData(width + 2 * Dots.MARGIN, height + 2 * Dots.MARGIN);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /** Reuse `earlier` if it has the canvas's size, and clear it. */
  static for({ width, height }: HTMLCanvasElement, earlier?: Dots): Dots {
    const dots =
      earlier?.width === width && earlier.height === height ? earlier : new Dots(width, height);
    dots.pixels.fill(0);
    return dots;
  }

  stamp(radius: number): Stamp {
    const reach = Math.min(Math.ceil(radius), Dots.MARGIN / 2);
    const [offsets, cover]: number[][] = [[], []];
    for (let y = -reach; y <= reach; y++) {
      for (let x = -reach; x <= reach; x++) {
        const share = Math.min(1, radius + 0.5 - Math.hypot(x, y));
        if (share < 0.1) continue;
        offsets.push(y * this.image.width + x);
        cover.push(255 * share);
      }
    }
    return { reach, offsets: Int32Array.from(offsets), cover: Uint8Array.from(cover) };
  }

  draw(x: number, y: number, colour: number, { reach, offsets, cover }: Stamp): void {
    if (!(x >= -reach && y >= -reach && x < this.width + reach && y < this.height + reach)) return;
    const pixels = this.pixels;
    const centre =
      ((y + Dots.MARGIN) | 0) * (this.width + 2 * Dots.MARGIN) + ((x + Dots.MARGIN) | 0);
    colour &= 0xffffff;
    for (let i = 0; i < offsets.length; i++) {
      const at = centre + offsets[i];
      const over = cover[i];
      const under = pixels[at] >>> 24;
      pixels[at] =
        over === 255 || !under
          ? colour | (over << 24)
          : mix(pixels[at], colour, over) | ((under + (((255 - under) * over) >> 8)) << 24);
    }
  }

  show(context: CanvasRenderingContext2D): void {
    context.putImageData(this.image, -Dots.MARGIN, -Dots.MARGIN);
  }
}

/** Give a canvas one pixel for each of the screen's, and return how many make a CSS pixel. */
export function fitCanvas(canvas: HTMLCanvasElement, width: number, height: number): number {
  const ratio = Math.min(devicePixelRatio, 2);
  const [across, down] = [width, height].map((size) => Math.max(1, Math.round(size * ratio)));
  if (canvas.width !== across || canvas.height !== down)
    [canvas.width, canvas.height] = [across, down];
  return ratio;
}
