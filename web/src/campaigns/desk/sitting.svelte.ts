/** The state of a desk: its layout, which lasts, and the work on one task, which does not. */
import { t } from "../../lib/messages";
import type { Answer, Measure, Outlook, Sight, Spread } from "./loading";
import { isWeb } from "./words";

export const PHOTOGRAPH = "photograph";
export const mostPanes = (wide: boolean) => (wide ? 4 : 2);
const [MOST_MEASURES, MOST_POINTS, MOST_SEEN] = [20, 2000, 100];
export type Tool = Measure["tool"];
export type Point = [number, number];
/** What a pane shows. Without an outlook, it is the photograph. */
export interface Pane {
  key: string;
  outlook?: Outlook;
  scene: number;
  captured: string;
}
export interface Mark extends Measure {
  points: Point[];
  pane: Pane;
}

/** The keys of a task's views in the order in which panes take them, those with no data last. */
export function offered({ photograph, views }: Spread): string[] {
  const layer = views.find(({ name, captures }) => name && captures.length);
  const rank = (own: Outlook) => (own === layer ? 0 : !own.captures.length ? 3 : own.name ? 2 : 1);
  const minor = (own: Outlook) => 1.5 * +["infrared", "elevation"].includes(own.look);
  const sorted = views.toSorted((a, b) => rank(a) + minor(a) - rank(b) - minor(b));
  return [...(photograph ? [PHOTOGRAPH] : []), ...sorted.map(({ key }) => key)];
}

/** What the person chose to see. Where they chose nothing, or a task lacks it, it has defaults. */
export class Layout {
  count = $state<number>();
  wishes = $state<({ key: string; scene?: number } | undefined)[]>([]);

  panes(spread: Spread, wide: boolean): Pane[] {
    const keys = offered(spread);
    const main = spread.views.filter(
      ({ look, captures }) => captures.length && look !== "infrared" && look !== "elevation",
    );
    const usual = wide ? Math.min(3, main.length + +Boolean(spread.photograph)) || 1 : 1;
    const length = keys.length && Math.min(this.count ?? usual, mostPanes(wide));
    return Array.from({ length }, (_, place) => {
      const wish = this.wishes[place];
      const key = wish && keys.includes(wish.key) ? wish.key : keys[place % keys.length];
      const outlook = spread.views.find((own) => own.key === key);
      const capture = [wish?.key === key ? wish.scene : undefined, outlook?.first]
        .map((wanted) => outlook?.captures.find(({ scene }) => scene === wanted))
        .find(Boolean);
      return { key, outlook, scene: 0, captured: "", ...capture };
    });
  }
}

/** One task on the desk: what was seen and measured, and for how long. */
export class Sitting {
  tool = $state<Tool>();
  draft = $state.raw<Mark>();
  marks = $state.raw<Mark[]>([]);
  problem = $state("");
  #seen = new Map<string, { view: string; captured: string }>();
  #since = performance.now();
  #before = 0;
  #finishing?: Promise<boolean>;

  constructor(
    readonly sight: Sight,
    readonly spread: Spread,
  ) {}

  see(view: string, captured = ""): void {
    this.#seen.set(`${view}\n${captured}`, { view, captured });
  }

  /** Time in which the page was hidden is not counted. */
  clock(): void {
    if (document.hidden) this.#before += performance.now() - this.#since;
    this.#since = performance.now();
  }

  choose(tool?: Tool): void {
    [this.tool, this.draft, this.problem] = [tool, undefined, ""];
  }

  add(pane: Pane, point: Point): void {
    if (!this.tool || this.#finishing) return;
    const same = this.draft && !this.draft.pane.outlook === !pane.outlook;
    const points = [...(same ? this.draft!.points : []), point];
    if (this.tool === "brightness" && pane.outlook && isWeb(pane.outlook))
      this.problem = t("desk.foreign");
    else if (points.length > MOST_POINTS)
      this.problem = t("desk.mostPoints", { most: MOST_POINTS });
    else [this.draft, this.problem] = [{ tool: this.tool, points, pane }, ""];
  }

  undo(): void {
    const points = this.draft?.points.slice(0, -1) ?? [];
    [this.draft, this.problem] = [points.length ? { ...this.draft!, points } : undefined, ""];
  }

  /** Have the points so far measured, and say whether that worked. */
  finish(): Promise<boolean> {
    return (this.#finishing ??= this.#measure().finally(() => (this.#finishing = undefined)));
  }

  async #measure(): Promise<boolean> {
    if (!this.draft) return true;
    const { tool, points, pane } = this.draft;
    try {
      if (this.marks.length >= MOST_MEASURES)
        throw new Error(t("desk.mostMeasures", { most: MOST_MEASURES }));
      const result = await this.sight.measure({ tool, points }, pane.key, pane.scene);
      this.marks = [...this.marks, { tool, points, pane, ...result }];
      this.choose();
    } catch (error) {
      this.problem = (error as Error).message;
    }
    return !this.problem;
  }

  get record(): Pick<Answer, "seconds" | "seen" | "measures"> {
    return {
      seconds: Math.round(this.#before + performance.now() - this.#since) / 1000,
      seen: [...this.#seen.values()].slice(-MOST_SEEN),
      measures: this.marks.map(({ tool, value, unit, points, pane }) => ({
        ...{ tool, value, unit, points },
        view: pane.outlook?.name || pane.key,
        captured: pane.captured,
      })),
    };
  }
}
