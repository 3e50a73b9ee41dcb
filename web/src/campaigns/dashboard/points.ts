/** The tasks of the map, in columns. */
import type { Dots } from "../../lib/dots";

/** In the server's order, which the map's bytes use. */
export const STANDINGS = ["unrated", "open", "tied", "expert", "settled", "ruled", "gold"] as const;
export type Standing = (typeof STANDINGS)[number];
export const COLOURS: Record<Standing, string> = {
  settled: "#2fd6a3",
  ruled: "#cc79a7",
  expert: "#ff7a33",
  tied: "#f0e442",
  open: "#56b4e9",
  unrated: "#7d8691",
  gold: "#ffffff",
};

export interface Places {
  ids: Int32Array;
  /** For each task, x and y in Web Mercator; NaN if it has no place. */
  ground: Float64Array;
  /** The same for a grid of those with no place, in the order in which they are dealt. */
  grid: Float64Array;
  placeless: number;
}
export interface States {
  /** A place in the legend from 1, or 0. */
  classes: Uint16Array;
  standings: Uint8Array;
  percents: Uint8Array;
}

export const CELL = 100;
const [NOWHERE, DEGREE, RADIUS] = [-(2 ** 31), 1e7, 6_378_137];
const radians = (degrees: number) => (degrees * Math.PI) / 180;

/** Whether the places lie closer together across the antimeridian than across Greenwich. */
function straddles(lons: Int32Array): boolean {
  let [west, east, westmost, eastmost] = [-Infinity, Infinity, Infinity, -Infinity];
  for (const lon of lons) {
    if (lon === NOWHERE) continue;
    if (lon < 0) west = Math.max(west, lon);
    else east = Math.min(east, lon);
    [westmost, eastmost] = [Math.min(westmost, lon), Math.max(eastmost, lon)];
  }
  return Number.isFinite(east - west) && 2 * (west + 360 * DEGREE - east) < eastmost - westmost;
}

export function readPlaces(bytes = new ArrayBuffer(0)): Places {
  const count = bytes.byteLength / 12;
  const [ids, lons, lats] = [0, 1, 2].map((n) => new Int32Array(bytes, 4 * n * count, count));
  const [ground, grid] = [0, 1].map(() => new Float64Array(2 * count).fill(NaN));
  const placeless = lons.filter((lon) => lon === NOWHERE).length;
  const [across, turn] = [Math.ceil(Math.sqrt(1.5 * placeless)), straddles(lons) ? 360 : 0];
  for (let row = 0, cell = 0; row < count; row++) {
    if (lons[row] === NOWHERE) {
      grid.set([CELL * (cell % across), -CELL * Math.floor(cell++ / across)], 2 * row);
      continue;
    }
    const lat = Math.max(-85, Math.min(85, lats[row] / DEGREE));
    ground[2 * row] = RADIUS * radians(lons[row] / DEGREE + (lons[row] < 0 ? turn : 0));
    ground[2 * row + 1] = RADIUS * Math.asinh(Math.tan(radians(lat)));
  }
  return { ids, ground, grid, placeless };
}

export function readStates(bytes = new ArrayBuffer(0)): States {
  const count = bytes.byteLength / 4;
  return {
    classes: new Uint16Array(bytes, 0, count),
    standings: new Uint8Array(bytes, 2 * count, count),
    percents: new Uint8Array(bytes, 3 * count, count),
  };
}

export interface Drawing {
  points: Float64Array;
  /** Each task's place in `palette`. */
  keys: ArrayLike<number>;
  palette: number[];
  visible: Uint8Array;
}

/** Dots are larger where fewer are in sight, and then have a rim against the imagery. */
export function drawPoints(
  dots: Dots,
  { points, keys, palette, visible }: Drawing,
  [left, bottom, right, top]: number[],
  ratio: number,
  fixedRadius?: number,
): number {
  const [scale, rows] = [dots.width / (right - left), [] as number[]];
  for (let row = 0; row < visible.length; row++) {
    const [x, y] = [points[2 * row], points[2 * row + 1]];
    if (visible[row] && x >= left && x <= right && y >= bottom && y <= top) rows.push(row);
  }
  const room = Math.sqrt((dots.width * dots.height) / (rows.length + 1)) / ratio;
  const radius = Math.min(15, ratio * (fixedRadius ?? Math.max(0.8, Math.min(5.5, room / 8))));
  const [dot, rim] = [dots.stamp(radius), radius > 2 * ratio && dots.stamp(radius + ratio)];
  for (const row of rows) {
    const [x, y] = [(points[2 * row] - left) * scale, (top - points[2 * row + 1]) * scale];
    if (rim) dots.draw(x, y, 0x110e0c, rim);
    dots.draw(x, y, palette[keys[row]], dot);
  }
  return radius;
}
