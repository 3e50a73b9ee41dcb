/** Fetches only the thumbnails that are on screen now, many to a request, and keeps the latest. */
import { api, data } from "./api";

const [BATCH, AT_ONCE, KEPT_PIXELS] = [24, 3, 30e6];

export interface Thumbnail {
  strip: ImageBitmap;
  top: number;
}

export class Thumbnails {
  private kept = new Map<number, Thumbnail>();
  private asked = new Set<number>();
  private watchers = new Map<() => void, ArrayLike<number>>();
  private requests = 0;
  private failed = false;

  constructor(
    private branch: number,
    private bands: number[],
    readonly side: number,
    private fail: (error: unknown) => void,
  ) {}

  has(row: number): boolean {
    return this.kept.has(row);
  }

  /** Draw a thumbnail if it is here. */
  draw(
    context: CanvasRenderingContext2D,
    row: number,
    x: number,
    y: number,
    size: number,
  ): boolean {
    const found = this.kept.get(row);
    if (found) context.drawImage(found.strip, 0, found.top, this.side, this.side, x, y, size, size);
    return Boolean(found);
  }

  /** Want some rows until the returned function is called. `arrived` is called as any come. */
  watch(rows: ArrayLike<number>, arrived: () => void): () => void {
    this.watchers.set(arrived, rows);
    queueMicrotask(() => this.fetchMore()); // once every watcher of this update has spoken
    return () => this.watchers.delete(arrived);
  }

  private fetchMore(): void {
    const wanted = new Set([...this.watchers.values()].flatMap((rows) => Array.from(rows)));
    const missing = [...wanted].filter((row) => !this.kept.has(row) && !this.asked.has(row));
    while (missing.length && this.requests < AT_ONCE && !this.failed)
      this.fetch(missing.splice(0, BATCH));
    for (const row of this.kept.keys()) {
      if (this.kept.size * this.side ** 2 <= KEPT_PIXELS) break;
      if (!wanted.has(row)) this.kept.delete(row);
    }
  }

  private async fetch(rows: number[]): Promise<void> {
    this.requests++;
    for (const row of rows) this.asked.add(row);
    try {
      const query = { rows, side: this.side, bands: this.bands };
      const reply = api.GET("/api/branches/{branch_id}/thumbnails", {
        params: { path: { branch_id: this.branch }, query },
        parseAs: "blob",
      });
      const strip = await createImageBitmap(await data(reply));
      rows.forEach((row, index) => this.kept.set(row, { strip, top: index * this.side }));
      for (const arrived of this.watchers.keys()) arrived();
    } catch (error) {
      this.fail(error);
      this.failed = true;
      setTimeout(() => (this.failed = false), 3000);
    }
    for (const row of rows) this.asked.delete(row);
    this.requests--;
    this.fetchMore();
  }
}
