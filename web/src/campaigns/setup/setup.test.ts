import { expect, test } from "vitest";
import { changes, usualSplit, withoutCycle } from "./plans";

test("only what differs is sent, with lists whole", () => {
  const old = { name: "A", training: { pass_mark: 0.7, exam_size: 10, orders: [[0, 1]] } };
  const edited = { name: "A", training: { pass_mark: null, exam_size: 10, orders: [[1, 0]] } };
  expect(changes(old, edited)).toEqual({ training: { pass_mark: null, orders: [[1, 0]] } });
  expect(changes(old, structuredClone(old))).toEqual({});
});

test("orders close up over a cycle that is removed", () => {
  expect(withoutCycle([[0, 3, 1, 2]], 1)).toEqual([[0, 2, 1]]);
});

test("a first split of the tasks' own answers leaves work to do", () => {
  expect(usualSplit(40, true, 40)).toMatchObject({ gold: 10, work: 30 });
  expect(usualSplit(40, false, 40)).toMatchObject({ gold: 40, work: 0 });
});
