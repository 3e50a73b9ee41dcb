/** Axes for small charts, and dates as they are shown. Times are in UTC, as satellites give them. */
import type { Schema } from "./api";
import { LOCALE, t } from "./messages";

export interface Tick {
  value: number;
  label: string;
}
export interface Axis {
  low: number;
  high: number;
  ticks: Tick[];
}
/** One observation. `scene` is set where choosing it goes to that date. */
export interface Dot {
  x: number;
  y: number;
  title: string;
  cloudy?: boolean;
  current?: boolean;
  scene?: number;
}

export const DAY = 86_400_000;
const format = (options: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat(LOCALE, { ...options, timeZone: "UTC" });
const [days, months, monthDays, monthYears] = [
  format({ dateStyle: "medium" }),
  format({ month: "short" }),
  format({ month: "short", day: "numeric" }),
  format({ month: "short", year: "numeric" }),
];
export const day = (time: string) => days.format(Date.parse(time));

/** A scene's day, or the months of a composite. */
export function when({ time, span }: Schema["SceneFacts"]): string {
  if (span) return monthYears.formatRange(Date.parse(span[0]), Date.parse(span[1]));
  return time ? day(time) : t("dates.none");
}

export const figure = new Intl.NumberFormat(LOCALE, {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
}).format;

/** Round steps that take in all the values. */
export function valueAxis(values: number[], most = 4): Axis {
  let [low, high] = values.length ? [Infinity, -Infinity] : [0, 1];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (high - low <= Math.abs(high) * 1e-6) {
    const margin = Math.abs(low) / 10 || 1;
    [low, high] = [low - margin, high + margin];
  }
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * [1, 2, 5, 10, 20].find((times) => times * power * most >= high - low)!;
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const ticks = Array.from({ length: last - first + 1 }, (_, place) => {
    const value = Number(((first + place) * step).toPrecision(12));
    return { value, label: String(value) };
  });
  return { low: ticks[0].value, high: ticks.at(-1)!.value, ticks };
}

/** Days, months or years, as many as fit. */
export function timeAxis(first: number, last: number, most = 6): Axis {
  const margin = Math.max((last - first) / 50, DAY / 2);
  const [low, high, ticks] = [first - margin, last + margin, [] as Tick[]];
  const span = (high - low) / DAY;
  if (span < 75) {
    const step = DAY * Math.ceil(span / (most - 1));
    for (let value = Math.ceil(low / DAY) * DAY; value <= high; value += step)
      ticks.push({ value, label: monthDays.format(value) });
    return { low, high, ticks };
  }
  const wanted = span / 30.44 / most;
  const step = [1, 2, 3, 4, 6].find((count) => count >= wanted) ?? 12 * Math.ceil(wanted / 12);
  const year =
    Math.floor(new Date(low).getUTCFullYear() / Math.ceil(step / 12)) * Math.ceil(step / 12);
  for (let month = 0, value; (value = Date.UTC(year, month)) <= high; month += step)
    if (value >= low)
      ticks.push({ value, label: month % 12 ? months.format(value) : String(year + month / 12) });
  return { low, high, ticks };
}

/** The short span: the last two years or, for an earlier date, the two around it. */
export function twoYears(first: number, last: number, shown: number): [number, number] {
  const length = 730 * DAY;
  const start = Math.max(first, shown >= last - length ? last - length : shown - length / 2);
  return [start, Math.min(last, start + length)];
}
