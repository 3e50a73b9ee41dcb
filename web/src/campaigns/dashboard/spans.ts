/** Answers in the spans of a chart, which end now. */
import type { Schema } from "../../lib/api";

export const UNITS = ["minute", "hour", "day"] as const;
export type Unit = (typeof UNITS)[number];
export interface Span {
  start: number;
  work: number;
  training: number;
}
const MOST_DAYS = 180;

/** The shortest unit that shows the recent answers, unless nearly all were long before. */
export function fittingUnit({ hours }: Schema["PaceFigures"], now: number): Unit {
  const age = now - (hours[0]?.[0] ?? now);
  return age < 7200 ? "minute" : age < 172_800 ? "hour" : "day";
}

function dayStarts(first: number, now: number): number[] {
  const [day, starts] = [new Date(1000 * now), [] as number[]];
  day.setHours(0, 0, 0, 0);
  while (starts.length < 7 || (starts[0] > first && starts.length < MOST_DAYS)) {
    starts.unshift(day.getTime() / 1000);
    day.setDate(day.getDate() - 1);
  }
  return starts;
}

export function spansOf(pace: Schema["PaceFigures"], unit: Unit, now: number): Span[] {
  const counts = unit === "minute" ? pace.minutes : pace.hours;
  const [size, length] = unit === "minute" ? [60, 60] : [3600, 48];
  const starts =
    unit === "day"
      ? dayStarts(counts[0]?.[0] ?? now, now)
      : Array.from({ length }, (_, n) => size * (Math.floor(now / size) - length + 1 + n));
  const spans = starts.map((start) => ({ start, work: 0, training: 0 }));
  let at = -1;
  for (const [start, work, training] of counts) {
    while (spans[at + 1]?.start <= start) at++;
    if (at < 0) continue;
    spans[at].work += work;
    spans[at].training += training;
  }
  return spans;
}
