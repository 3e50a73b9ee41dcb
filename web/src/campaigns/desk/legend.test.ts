import { expect, test } from "vitest";
import { rowsOf, search, withParents } from "./legend";

const tree = rowsOf([
  { code: 1, name: "Forest" },
  { code: 0, name: "Huerto", description: "Árboles frutales, not forest" },
  { code: 11, name: "Young", parent: 1 },
  { code: 12, name: "Old forest", parent: 1 },
  { code: 21, name: "Young", parent: 0 },
  { code: 3, name: "Meadow", description: "Old grass" },
]);
const codes = (rows: { code: number }[]) => rows.map(({ code }) => code);

test("digits lead down the tree, and twins are told apart", () => {
  expect(tree.map(({ keys }) => keys)).toEqual(["1", "11", "12", "2", "21", "3"]);
  expect([tree[1].title, tree[4].title]).toEqual(["Forest › Young", "Huerto › Young"]);
});

test.each([10, 11, 120])("no key of %i classes begins another", (length) => {
  const keys = rowsOf(Array.from({ length }, (_, code) => ({ code, name: `${code}` }))).map(
    (row) => row.keys,
  );
  expect(
    keys.filter((key) => keys.some((other) => other !== key && other.startsWith(key))),
  ).toEqual([]);
  expect(new Set(keys).size).toBe(length);
});

test("search puts a class's own name first, and ignores case and accents", () => {
  expect(codes(search(tree, "FÓREST"))).toEqual([12, 11]);
  expect(codes(search(tree, "old"))).toEqual([12, 3]);
  expect(codes(withParents(tree, search(tree, "young huerto")))).toEqual([0, 21]);
});
