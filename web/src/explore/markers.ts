/** Painting patches over the map: squares where they are large enough, and otherwise dots. */
import { ACCENT, FAINT, css } from "../lib/colours";
import { Dots } from "../lib/dots";

export interface Markers {
  /** x, y and width of each row, in the map's metres. */
  places: Float64Array;
  /** By row; 0 is not painted. */
  fills: Uint32Array | null;
  selected: Uint8Array | null;
  ringed: number[];
}

export class MarkerPainter {
  private dots?: Dots;

  constructor(private canvas: HTMLCanvasElement) {}

  /** `left` and `top` are the canvas's corner on the map, and `scale` its pixels a metre. */
  paint(
    { places, fills, selected, ringed }: Markers,
    left: number,
    top: number,
    scale: number,
    ratio: number,
  ): void {
    const { width, height } = this.canvas;
    const context = this.canvas.getContext("2d", { willReadFrequently: true })!;
    const dots = (this.dots = Dots.for(this.canvas, this.dots));
    const few = places.length < 3 * 5000;
    const [small, large] = [
      dots.stamp((few ? 2.2 : 1.2) * ratio),
      dots.stamp((few ? 3.2 : 1.6) * ratio),
    ];
    const [areas, outlines] = [new Map<number, Path2D>(), new Path2D()];
    for (let row = 0; row < places.length / 3; row++) {
      const [fill, chosen] = [fills?.[row], selected?.[row]];
      if (!fill && !chosen) continue;
      const [x, y, side] = [
        (places[3 * row] - left) * scale,
        (top - places[3 * row + 1]) * scale,
        places[3 * row + 2] * scale,
      ];
      if (!(x > -side && y > -side && x < width + side && y < height + side)) continue;
      if (side < 3.5 * ratio) dots.draw(x, y, chosen ? ACCENT : fill!, chosen ? large : small);
      else if (chosen) outlines.rect(x - side / 2, y - side / 2, side, side);
      else {
        if (!areas.has(fill!)) areas.set(fill!, new Path2D());
        areas.get(fill!)!.rect(x - side / 2, y - side / 2, side, side);
      }
    }
    dots.show(context);
    for (const [colour, area] of areas) {
      [context.fillStyle, context.globalAlpha] = [css(colour), colour & FAINT ? 0.45 : 0.62];
      context.fill(area);
    }
    [context.strokeStyle, context.globalAlpha, context.lineWidth] = [css(ACCENT), 1, ratio];
    context.stroke(outlines);
    for (const row of ringed) {
      const side = Math.max(places[3 * row + 2] * scale, 12 * ratio) + 2 * ratio;
      const [x, y] = [
        (places[3 * row] - left) * scale - side / 2,
        (top - places[3 * row + 1]) * scale - side / 2,
      ];
      for (const [colour, thickness] of [
        ["black", 4],
        ["white", 2],
      ] as const) {
        [context.strokeStyle, context.lineWidth] = [colour, thickness * ratio];
        context.strokeRect(x, y, side, side);
      }
    }
  }
}
