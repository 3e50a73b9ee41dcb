/** What a drag across a picture means. */
export type Call = "yes" | "no" | "maybe";

export interface Lean {
  call: Call;
  /** From 0 to 1, at which letting go answers. */
  reach: number;
}

const [FAR, NEAR] = [90, 35]; // pixels
const FLICK = 0.5; // pixels a millisecond

/** Where a drag points. One that goes up, or between two answers, means nothing. */
export function leanOf(x: number, y: number): Lean | undefined {
  const reach = (distance: number) => Math.min(distance / FAR, 1);
  if (Math.abs(x) > 1.2 * Math.abs(y))
    return { call: x > 0 ? "yes" : "no", reach: reach(Math.abs(x)) };
  if (y > 1.2 * Math.abs(x)) return { call: "maybe", reach: reach(y) };
}

/** The answer of a drag that has ended: a long one, or a short flick. */
export function callOf(x: number, y: number, milliseconds: number): Call | undefined {
  const [lean, distance] = [leanOf(x, y), Math.hypot(x, y)];
  const flicked = distance >= NEAR && distance >= FLICK * milliseconds;
  return lean && (lean.reach === 1 || flicked) ? lean.call : undefined;
}

export const CHOICES = { no: 0, maybe: "maybe", yes: 1 } as const;
export const KEYS: Record<string, Call | undefined> = {
  ArrowLeft: "no",
  ArrowDown: "maybe",
  ArrowRight: "yes",
};
