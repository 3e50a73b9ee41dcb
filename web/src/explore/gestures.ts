/** Turns the mouse, a pen or fingers on the plot into outlines and movements of the camera. */
import { box, contains, isBox, moved, thinned, type Corner } from "../lib/outline";
import { nearestRow, type Viewport } from "../lib/viewport";
import type { Explorer } from "../state/explorer.svelte";

const [CLICK, HANDLE] = [4, 11]; // pixels

const distance = (a: Corner, b: Corner) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const middle = (a: Corner, b: Corner): Corner => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export class Gestures {
  private pointers = new Map<number, Corner>();
  private start: Corner = [0, 0];
  /** Gives the outline for the pointer's place; none pans. */
  private shape?: (at: Corner) => Corner[];
  private dragged = false;

  constructor(
    private explorer: Explorer,
    private view: () => Viewport,
    private reach: () => number,
  ) {}

  /** The selection's outline, if it was drawn on the frame that is shown. */
  get outline(): Corner[] | null {
    const [{ pick }, { shown }] = [this.explorer, this.explorer.layouts];
    const here =
      pick?.kind === "outline" && pick.layout === shown?.layout && pick.frame === shown.frame;
    return here ? pick.corners : null;
  }

  private handleAt(at: Corner): number {
    const corners = this.outline;
    if (!corners || !isBox(corners)) return -1;
    return corners.findIndex((corner) => distance(this.view().toScreen(corner), at) < HANDLE);
  }

  cursor(at: Corner): string {
    if (this.explorer.tool === "pan") return "grab";
    if (this.handleAt(at) >= 0) return "cell";
    return this.outline && contains(this.outline, this.view().toLayout(at)) ? "move" : "crosshair";
  }

  rowAt(at: Corner): number | null {
    const [{ layouts, visible }, view] = [this.explorer, this.view()];
    return (
      layouts.shown &&
      nearestRow(layouts.shown.points, 2, visible, view.toLayout(at), this.reach() / view.scale)
    );
  }

  private shapeFrom(at: Corner): (at: Corner) => Corner[] {
    const [origin, corners, handle] = [this.view().toLayout(at), this.outline, this.handleAt(at)];
    if (corners && handle >= 0) return (to) => box(corners[(handle + 2) % 4], to);
    if (corners && contains(corners, origin))
      return ([x, y]) => moved(corners, x - origin[0], y - origin[1]);
    if (this.explorer.tool === "box") return (to) => box(origin, to);
    const path = [origin];
    return (to) => (path.push(to), thinned(path));
  }

  down(event: PointerEvent, at: Corner): void {
    this.pointers.set(event.pointerId, at);
    const pans = event.button !== 0 || this.explorer.tool === "pan" || this.pointers.size > 1;
    [this.start, this.dragged] = [at, this.pointers.size > 1 || event.button !== 0];
    if (!pans) this.explorer.layouts.hold();
    this.shape = pans ? undefined : this.shapeFrom(at);
  }

  /** Return whether the pointer is pressed. */
  move(event: PointerEvent, at: Corner): boolean {
    const [{ explorer }, before] = [this, this.pointers.get(event.pointerId)];
    if (!before) return false;
    this.pointers.set(event.pointerId, at);
    if (!(this.dragged ||= distance(at, this.start) > CLICK)) return true;
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const factor = distance(at, other) / (distance(before, other) || 1);
      explorer.camera = this.view().moved(middle(before, other), middle(at, other), factor);
    } else if (!this.shape) explorer.camera = this.view().moved(before, at);
    else if (explorer.layouts.shown) {
      const corners = this.shape(this.view().toLayout(at));
      explorer.select({ kind: "outline", ...explorer.layouts.shown, corners }, true);
    }
    return true;
  }

  up(event: PointerEvent, at: Corner): void {
    if (!this.pointers.delete(event.pointerId)) return;
    if (!this.dragged) this.explorer.point(this.rowAt(at));
    else if (this.shape) this.explorer.select(this.explorer.pick);
  }

  wheel(event: WheelEvent, at: Corner): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
    this.explorer.camera = this.view().moved(at, at, 2 ** (-pixels / 400));
  }
}
