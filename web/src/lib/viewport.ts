/** Which part of a layout the plot shows. */
import { SPAN, type Corner } from "./outline";

export interface Camera {
  x: number;
  y: number;
  zoom: number;
}
export const WHOLE: Camera = { x: SPAN / 2, y: SPAN / 2, zoom: 1 };
const BARS = 120; // pixels that the plot's tools cover, above and below

export class Viewport {
  /** Pixels for a unit of the layout, and where its origin lies. */
  readonly scale: number;
  readonly left: number;
  readonly top: number;

  constructor(
    readonly camera: Camera,
    readonly width: number,
    readonly height: number,
  ) {
    this.scale = (camera.zoom * Math.max(60, Math.min(width - 32, height - BARS))) / SPAN;
    this.left = width / 2 - camera.x * this.scale;
    this.top = height / 2 - camera.y * this.scale;
  }

  toScreen([x, y]: Corner): Corner {
    return [this.left + x * this.scale, this.top + y * this.scale];
  }

  toLayout([x, y]: Corner): Corner {
    return [Math.round((x - this.left) / this.scale), Math.round((y - this.top) / this.scale)];
  }

  /** Zoom about the place under `from`, and bring that place to `to`. */
  moved(from: Corner, to: Corner, factor = 1): Camera {
    const zoom = Math.min(Math.max(this.camera.zoom * factor, 0.5), 500);
    const scale = (this.scale * zoom) / this.camera.zoom;
    const centre = (start: number, end: number, origin: number, size: number) =>
      Math.min(Math.max((start - origin) / this.scale - (end - size / 2) / scale, 0), SPAN);
    return {
      x: centre(from[0], to[0], this.left, this.width),
      y: centre(from[1], to[1], this.top, this.height),
      zoom,
    };
  }
}

/** The visible row nearest to a place, within `reach`; `stride` numbers belong to each row. */
export function nearestRow(
  places: ArrayLike<number>,
  stride: number,
  visible: Uint8Array,
  [x, y]: number[],
  reach: number,
): number | null {
  let [best, least]: [number | null, number] = [null, reach * reach];
  for (let row = 0; row < places.length / stride; row++) {
    const squared = (places[stride * row] - x) ** 2 + (places[stride * row + 1] - y) ** 2;
    if (squared < least && visible[row]) [best, least] = [row, squared];
  }
  return best;
}
