/** A legend as rows of a tree, each with the digits that lead to it. */
import type { Schema } from "../../lib/api";

export type LandClass = Schema["LandClass"];
export interface Row extends LandClass {
  depth: number;
  /** No row's digits begin another's, unless it lies above it. */
  keys: string;
  /** Its name, after its parent's if another class has the same. */
  title: string;
  /** The names from the top of the tree down to it. */
  path: string[];
  leaf: boolean;
}

/** 1 to 9 and 0 or, for more than ten classes side by side, numbers of equal length. */
const digits = (place: number, count: number) =>
  count <= 10 ? String((place + 1) % 10) : String(place + 1).padStart(String(count).length, "0");

export function rowsOf(legend: LandClass[]): Row[] {
  const childrenOf = (code: number | null) => legend.filter((own) => (own.parent ?? null) === code);
  const leaves = legend.filter((own) => !childrenOf(own.code).length);
  const below = (above?: Row): Row[] =>
    childrenOf(above?.code ?? null).flatMap((own, place, { length }) => {
      const path = [...(above?.path ?? []), own.name];
      const twin = leaves.some((other) => other !== own && other.name === own.name);
      const leaf = leaves.includes(own);
      const row = {
        ...own,
        depth: path.length - 1,
        keys: (above?.keys ?? "") + digits(place, length),
        title: twin && leaf ? path.slice(-2).join(" › ") : own.name,
        path,
        leaf,
      };
      return [row, ...below(row)];
    });
  return below();
}

const plain = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The classes that can be chosen and hold every word, those with it in their own name first. */
export function search(rows: Row[], text: string): Row[] {
  const words = plain(text).split(/\s+/);
  const holding = (within: (row: Row) => unknown[]) =>
    rows.filter((row) => row.leaf && words.every((w) => plain(within(row).join(" ")).includes(w)));
  const named = holding((row) => [row.name]);
  return [...new Set([...named, ...holding((row) => [...row.path, row.code, row.description])])];
}

/** Some rows with those above them, in the tree's order. */
export const withParents = (rows: Row[], kept: Row[]) =>
  rows.filter((row) => kept.some((own) => own.keys.startsWith(row.keys)));
