/** Outlines on a layout, by the same rule as the server's `manifold/outlines.py`. */

export type Corner = [number, number];
/** x and y of each point, from 0 to `SPAN - 1`. */
export type Points = Uint16Array;
export const SPAN = 65536;
const BAND = 8; // edges are indexed by 256 bands of y, so that a point meets only a few

/** Mark the points from which a ray to the right crosses the outline an odd number of times. */
export function inside(points: Points, corners: Corner[], count = points.length / 2): Uint8Array {
  const bands: number[][] = Array.from({ length: SPAN >> BAND }, () => []);
  corners.forEach((start, index) => {
    const end = corners[(index + 1) % corners.length];
    const [low, high] = start[1] <= end[1] ? [start, end] : [end, start];
    const last = Math.min(high[1], SPAN - 1) >> BAND;
    for (let band = Math.max(low[1], 0) >> BAND; band <= last; band++) {
      bands[band].push(...low, ...high);
    }
  });
  const found = new Uint8Array(count);
  for (let row = 0; row < points.length / 2; row++) {
    const x = points[2 * row];
    const y = points[2 * row + 1];
    const edges = bands[y >> BAND];
    for (let i = 0; i < edges.length; i += 4) {
      const y0 = edges[i + 1];
      const y1 = edges[i + 3];
      if (y0 <= y && y < y1 && (x - edges[i]) * (y1 - y0) < (y - y0) * (edges[i + 2] - edges[i])) {
        found[row] ^= 1;
      }
    }
  }
  return found;
}

export function box([x0, y0]: Corner, [x1, y1]: Corner): Corner[] {
  return [
    [x0, y0],
    [x1, y0],
    [x1, y1],
    [x0, y1],
  ];
}

export function isBox(corners: Corner[]): boolean {
  return corners.length === 4 && String(corners) === String(box(corners[0], corners[2]));
}

export function contains(corners: Corner[], [x, y]: Corner): boolean {
  return inside(Uint16Array.of(0, 0), moved(corners, -x, -y))[0] === 1;
}

export function moved(corners: Corner[], dx: number, dy: number): Corner[] {
  return corners.map(([x, y]) => [x + dx, y + dy]);
}

/** Keep a lasso short enough for the address bar. */
export function thinned(corners: Corner[], most = 300): Corner[] {
  const step = Math.ceil(corners.length / most);
  return corners.filter((_, index) => index % step === 0);
}
