/** Which rows are visible and selected, by the same rules as the server's `project/selections.py`. */
import type { Schema } from "./api";
import { inside, type Corner, type Points } from "./outline";

export const ORIGINS = [
  "none",
  "drawn",
  "bulk",
  "suggested",
  "crowd",
  "expert",
  "imported",
] as const;
export const [NONE, DRAWN, BULK, SUGGESTED] = [0, 1, 2, 3];
const CLASS_IDS = 65536;

/** Class 0 with an origin means "cannot tell". */
export interface Labels {
  classes: Uint16Array;
  origins: Uint8Array;
}
export interface Advice {
  version: number;
  classes: Uint16Array;
  confidence: Uint8Array;
}
/** What is hidden. */
export interface Filter {
  classes: number[];
  sources: number[];
  origins: number[];
  confidence: [number, number];
}
export const NO_FILTER: Filter = { classes: [], sources: [], origins: [], confidence: [0, 100] };

/** Lists that are answered one patch at a time. */
export const QUEUES = ["questions", "mistakes", "check"] as const;
export type ListKind = (typeof QUEUES)[number] | "similar" | "diverse" | "picked" | "wrong";
export type Outline = {
  kind: "outline";
  layout: number;
  frame: number;
  corners: Corner[];
  points: Points;
};
export type List = { kind: ListKind; rows: number[]; likely?: number[] };
/** What the user chose; the filter then hides some of it. */
export type Pick =
  | Outline
  | List
  | { kind: "all" }
  | { kind: "classes"; classes: number[] }
  | { kind: "suggested"; classes: number[]; least: number };
export type Answer = Schema["Stroke"]["answer"];

function table(values: number[], size: number): Uint8Array {
  const marks = new Uint8Array(size);
  for (const value of values) marks[value] = 1;
  return marks;
}

/** The suggested class of each row that has no answer, and otherwise 0. */
export function suggestions({ origins }: Labels, advice: Advice | null, least = 0): Uint16Array {
  const open = new Uint16Array(origins.length);
  for (let i = 0; advice && i < open.length; i++) {
    if (!origins[i] && advice.confidence[i] >= least) open[i] = advice.classes[i];
  }
  return open;
}

export function visibleRows(
  labels: Labels,
  sources: Uint16Array,
  advice: Advice | null,
  filter: Filter,
): Uint8Array {
  const { classes, origins } = labels;
  const [least, most] = filter.confidence;
  const byClass = table(filter.classes, CLASS_IDS);
  const bySource = table(filter.sources, CLASS_IDS);
  const byOrigin = table(filter.origins, 256);
  const shown = new Uint8Array(classes.length);
  for (let i = 0; i < shown.length; i++) {
    if (byClass[classes[i]] || byOrigin[origins[i]] || bySource[sources[i]]) continue;
    if (advice) {
      if (!origins[i] && advice.classes[i] && byClass[advice.classes[i]]) continue;
      if (advice.confidence[i] < least || advice.confidence[i] > most) continue;
    }
    shown[i] = 1;
  }
  return shown;
}

export function pickedRows(
  pick: Pick,
  labels: Labels,
  advice: Advice | null,
  visible: Uint8Array,
): Uint8Array {
  const count = visible.length;
  if (pick.kind === "all") return visible;
  let chosen: Uint8Array;
  if (pick.kind === "outline") chosen = inside(pick.points, pick.corners, count);
  else if ("rows" in pick) chosen = table(pick.rows, count);
  else {
    const wanted = table(pick.classes, CLASS_IDS);
    const classes =
      pick.kind === "classes" ? labels.classes : suggestions(labels, advice, pick.least);
    if (pick.kind === "suggested") wanted[0] = 0;
    chosen = new Uint8Array(count);
    for (let i = 0; i < count; i++) chosen[i] = wanted[classes[i]];
  }
  for (let i = 0; i < count; i++) chosen[i] &= visible[i];
  return chosen;
}

/** The marked rows, in the order of the first list that holds each. */
export function ordered(marks: Uint8Array, ...orders: ArrayLike<number>[]): Uint32Array {
  const left = marks.slice();
  const rows = new Uint32Array(marks.length);
  let count = 0;
  for (const order of orders) {
    for (let i = 0; i < order.length; i++) {
      if (!left[order[i]]) continue;
      left[order[i]] = 0;
      rows[count++] = order[i];
    }
  }
  return rows.subarray(0, count);
}

/** All rows in a fixed, well-mixed order: any first few of a selection stand for all of it. */
export function shuffled(count: number): Uint32Array {
  const rows = new Uint32Array(count);
  for (let i = 0, state = 1; i < count; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const other = Math.floor((state / 2 ** 32) * (i + 1));
    rows[i] = rows[other];
    rows[other] = i;
  }
  return rows;
}

/** What the server is sent; with `marks`, it refuses unless it finds the same rows. */
export function describe(
  pick: Pick,
  filter: Filter,
  advice: Advice | null,
  marks?: Uint8Array,
): Schema["Selection"] {
  const selection: Schema["Selection"] = { filter: { ...filter, advice: advice?.version ?? null } };
  if (pick.kind === "outline") {
    selection.outline = { layout: pick.layout, frame: pick.frame, corners: pick.corners };
  } else if ("rows" in pick) selection.rows = pick.rows;
  else if ("classes" in pick) selection[pick.kind] = pick.classes;
  if (pick.kind === "suggested") selection.least = pick.least;
  if (marks) {
    let [count, sum] = [0, 0];
    for (let i = 0; i < marks.length; i++) {
      count += marks[i];
      sum += marks[i] * i;
    }
    selection.expected = [count, sum];
  }
  return selection;
}

/** The labels as they will be once the server has taken an answer for some rows. */
export function answered(
  labels: Labels,
  rows: Uint32Array,
  answer: Answer,
  suggested: Uint16Array,
): Labels {
  const [classes, origins] = [labels.classes.slice(), labels.origins.slice()];
  const id = typeof answer === "number" ? answer : 0;
  const origin = answer === "clear" ? NONE : rows.length === 1 ? DRAWN : BULK;
  for (const row of rows) {
    if (answer === "accept") {
      if (suggested[row]) [classes[row], origins[row]] = [suggested[row], SUGGESTED];
    } else if (
      origin !== BULK ||
      classes[row] !== id ||
      origins[row] === NONE ||
      origins[row] === SUGGESTED
    ) {
      classes[row] = id;
      origins[row] = origin;
    }
  }
  return { classes, origins };
}

/** How many rows have each value; with `among`, of the marked rows only. */
export function tally(values: Uint16Array | Uint8Array, among?: Uint8Array): Uint32Array {
  const counts = new Uint32Array(CLASS_IDS);
  for (let i = 0; i < values.length; i++) counts[values[i]] += among ? among[i] : 1;
  return counts;
}
