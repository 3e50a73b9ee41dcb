/** The table of people: its rows, and their order. */
import type { Schema } from "../../lib/api";
import { LOCALE } from "../../lib/messages";

export type Row = Schema["DashboardMember"] & Partial<Schema["PersonFigures"]>;
const PHASES = ["joined", "held", "lesson", "practice", "test", "exam", "failed"];
const names = new Intl.Collator(LOCALE, { numeric: true });

/** What each column is sorted by. */
const KEYS = {
  name: (row: Row) => row.name,
  stage: (row: Row) => (row.stage === "work" ? 1e9 : 10 * row.step + PHASES.indexOf(row.stage)),
  group: (row: Row) => row.group,
  mark: (row: Row) => row.mark,
  answers: (row: Row) => row.answers,
  gold: (row: Row) => row.gold?.[0],
  majority: (row: Row) => row.majority?.[0],
  itself: (row: Row) => row.itself?.[0],
  seconds: (row: Row) => row.seconds,
  last: (row: Row) => row.last,
  flags: (row: Row) => row.flags?.length || Number(row.excluded) / 2,
};
export type Column = keyof typeof KEYS;
export const COLUMNS = Object.keys(KEYS) as Column[];

export function joined(members: Row[], figures: Schema["PersonFigures"][] = []): Row[] {
  const byMember = new Map(figures.map((own) => [own.member, own]));
  return members.map((own) => ({ ...byMember.get(own.member), ...own }));
}

/** Those with no value come last, in either direction. */
export function sorted(rows: Row[], column: Column, descending: boolean): Row[] {
  const [key, sign] = [KEYS[column], descending ? -1 : 1];
  return [...rows].sort((first, second) => {
    const [a, b] = [key(first), key(second)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    return sign * (typeof a === "string" ? names.compare(a, `${b}`) : a - Number(b));
  });
}
