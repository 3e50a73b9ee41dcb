/** Painting the plot: dots, and thumbnails once there is room for them. */
import { BACKGROUND, FAINT, css, mix } from "./colours";
import type { Dots } from "./dots";
import type { Points } from "./outline";
import type { Thumbnails } from "./thumbnails";
import type { Viewport } from "./viewport";

export interface Scene {
  view: Viewport;
  points: Points;
  colours: Uint32Array;
  visible: Uint8Array;
  selected: Uint8Array | null;
}

export function drawDots(
  dots: Dots,
  { view, points, colours, visible, selected }: Scene,
  ratio: number,
): void {
  const count = points.length / 2;
  const spacing = (view.scale * 65536) / Math.sqrt(count);
  const radius = ratio * Math.min(Math.max(0.75 * Math.sqrt(spacing), 0.6), 5);
  const stamps = [dots.stamp(radius), dots.stamp(radius * 0.78)];
  const [scale, left, top] = [view.scale * ratio, view.left * ratio, view.top * ratio];
  // The faint lie under the rest, and the selected on top of all.
  for (let layer = 0; layer < (selected ? 4 : 2); layer++) {
    const [faint, chosen] = [layer % 2 ? 0 : FAINT, layer >> 1];
    const stamp = stamps[faint ? 1 : 0];
    for (let row = 0; row < count; row++) {
      if (
        !visible[row] ||
        (colours[row] & FAINT) !== faint ||
        (selected && selected[row] !== chosen)
      )
        continue;
      const colour = !selected
        ? colours[row]
        : chosen
          ? mix(colours[row], 0xffffff, 30)
          : mix(colours[row], BACKGROUND, 110);
      dots.draw(left + points[2 * row] * scale, top + points[2 * row + 1] * scale, colour, stamp);
    }
  }
}

export interface Mosaic {
  rows: number[];
  size: number;
}

/** One row for each cell of a grid that is fixed to the layout, so that panning changes none. */
export function chooseMosaic({ view, points, visible }: Scene): Mosaic {
  const cell = 2 ** (Math.ceil(2 * Math.log2(52 / view.scale)) / 2);
  const [left, top] = view.toLayout([0, 0]).map((edge) => Math.floor(edge / cell));
  const [across, down] = [view.width, view.height].map(
    (size) => Math.ceil(size / view.scale / cell) + 1,
  );
  const [best, gaps] = [
    new Int32Array(across * down).fill(-1),
    new Float32Array(across * down).fill(1),
  ];
  for (let row = 0; row < points.length / 2; row++) {
    const x = points[2 * row] / cell - left;
    const y = points[2 * row + 1] / cell - top;
    if (!visible[row] || x < 0 || y < 0 || x >= across || y >= down) continue;
    const at = (y | 0) * across + (x | 0);
    const gap = (x - (x | 0) - 0.5) ** 2 + (y - (y | 0) - 0.5) ** 2;
    if (gap < gaps[at]) [best[at], gaps[at]] = [row, gap];
  }
  return { rows: Array.from(best).filter((row) => row >= 0), size: 0.72 * cell * view.scale };
}

export function drawMosaic(
  context: CanvasRenderingContext2D,
  scene: Scene,
  { rows, size }: Mosaic,
  pictures: Thumbnails,
): void {
  for (const row of rows.filter((row) => pictures.has(row))) {
    const [x, y] = scene.view
      .toScreen([scene.points[2 * row], scene.points[2 * row + 1]])
      .map((middle) => Math.round(middle - size / 2));
    context.fillStyle = css(scene.colours[row]);
    context.beginPath();
    context.roundRect(x - 2, y - 2, size + 4, size + 4, 3);
    context.fill();
    pictures.draw(context, row, x, y, size);
    if (scene.selected && !scene.selected[row]) {
      context.fillStyle = "#0c0e1170";
      context.fill();
    }
  }
}
