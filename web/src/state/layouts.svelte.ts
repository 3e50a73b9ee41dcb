/** A branch's layouts, and the frame that is on screen. */
import { BYTES, api, data, pause, type Schema } from "../lib/api";
import type { Points } from "../lib/outline";
import { notices } from "./notices.svelte";
import { project } from "./project.svelte";

export interface Frame {
  layout: number;
  frame: number;
  points: Points;
}
const KEPT_BYTES = 120e6;

export class LayoutStore {
  all = $state.raw<Schema["LayoutView"][]>([]);
  id = $state<number>();
  /** The frame that was chosen; none follows the newest. */
  pinned = $state<number>();
  playing = $state(false);
  shown = $state.raw<Frame | null>(null);
  current = $derived(this.all.find(({ layout }) => layout.id === this.id));

  private kept = new Map<string, Points>();
  private fetching = false;
  private watching = false;
  private closed = false;

  constructor(private path: { branch_id: number }) {}

  /** Open the wanted layout or the newest, and start one if none holds all `count` patches. */
  async open(count: number, id?: number, frame?: number): Promise<void> {
    await this.refresh();
    const begun = this.all.filter(({ layout, job }) => job || layout.frames > 1);
    if (!begun.some(({ layout }) => layout.count === count)) return this.start({});
    const known = this.all.some(({ layout }) => layout.id === id);
    this.choose(known ? id! : this.all.at(-1)!.layout.id, known ? frame : undefined);
    this.watch();
  }

  close(): void {
    [this.closed, this.playing] = [true, false];
  }

  private async refresh(): Promise<void> {
    this.all = await data(
      api.GET("/api/branches/{branch_id}/layouts", { params: { path: this.path } }),
    );
  }

  private async watch(): Promise<void> {
    if (this.watching) return;
    this.watching = true;
    try {
      for (let jobs; !this.closed && (jobs = this.all.flatMap(({ job }) => job ?? [])).length;) {
        await pause(50);
        await this.refresh();
        const ended = jobs.filter(({ id }) => !this.all.some(({ job }) => job?.id === id));
        for (const job of ended) project.follow(job); // says why, if it failed
        await this.show();
      }
    } catch (error) {
      notices.fail(error);
    }
    this.watching = false;
  }

  async start(body: Schema["LayoutForm"]): Promise<void> {
    const id = await data(
      api.POST("/api/branches/{branch_id}/layouts", { params: { path: this.path }, body }),
    );
    await this.refresh();
    this.choose(id);
    this.watch();
  }

  async remove(): Promise<void> {
    const path = { ...this.path, layout_id: this.id! };
    await api.DELETE("/api/branches/{branch_id}/layouts/{layout_id}", { params: { path } });
    await this.refresh();
    this.choose(this.all.at(-1)!.layout.id);
  }

  choose(id: number, frame?: number): void {
    [this.id, this.playing] = [id, false];
    this.seek(frame);
  }

  cycle(step: number): void {
    const place = this.all.indexOf(this.current!) + step;
    this.choose(this.all.at(place % this.all.length)!.layout.id);
  }

  /** Show a frame. Going to the last follows a running layout again. */
  seek(frame?: number): Promise<void> {
    const last = (this.current?.layout.frames ?? 0) - 1;
    this.pinned = frame === undefined || frame >= last ? undefined : Math.max(frame, 0);
    return this.show().catch(notices.fail);
  }

  /** Hold the picture still, for drawing on it. */
  hold(): void {
    this.playing = false;
    if (this.current?.job && this.shown?.layout === this.id) this.pinned = this.shown?.frame;
  }

  async replay(): Promise<void> {
    if (!(this.playing = !this.playing)) return;
    for (let frame = this.pinned ?? 0; this.playing; frame++) {
      await Promise.all([this.seek(frame), pause(40)]);
      if (this.pinned === undefined) this.playing = false;
    }
  }

  async points(layout: number, frame: number): Promise<Points> {
    const key = `${layout}/${frame}`;
    let points = this.kept.get(key);
    if (!points) {
      const params = { path: { ...this.path, layout_id: layout, frame } };
      const route = "/api/branches/{branch_id}/layouts/{layout_id}/frames/{frame}";
      points = new Uint16Array(await data(api.GET(route, { params, ...BYTES })));
      if (this.kept.size * points.byteLength > KEPT_BYTES) this.kept.clear();
      this.kept.set(key, points);
    }
    return points;
  }

  private wanted(): [number, number] {
    return [this.id!, this.pinned ?? (this.current?.layout.frames ?? 0) - 1];
  }

  /** Fetch one frame at a time, skipping those that the slider has already left. */
  private async show(): Promise<void> {
    if (this.fetching) return;
    this.fetching = true;
    try {
      for (;;) {
        const [layout, frame] = this.wanted();
        if (frame < 0 || (this.shown?.layout === layout && this.shown.frame === frame)) return;
        const points = await this.points(layout, frame);
        const held = this.shown?.layout === this.id && this.shown?.frame === this.pinned;
        if (!held || !this.shown) this.shown = { layout, frame, points };
      }
    } finally {
      this.fetching = false;
    }
  }
}
