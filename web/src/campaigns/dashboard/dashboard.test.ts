import { expect, test } from "vitest";
import { readPlaces } from "./points";
import { sorted, type Row } from "./roster";
import { spansOf } from "./spans";

const NOWHERE = -(2 ** 31);
const places = (lons: number[], lats: number[]) =>
  readPlaces(Int32Array.from([...lons.keys(), ...lons, ...lats]).buffer);

test("places on both sides of the antimeridian are drawn together", () => {
  const { ground } = places([179e7, -179e7], [0, 60e7]);
  expect(ground[2] - ground[0]).toBeCloseTo(222_639, 0);
  expect(ground[3]).toBeCloseTo(8_399_738, 0);
  expect(places([1e7, -1e7], [0, 0]).ground[2]).toBeLessThan(0);
});

test("pictures with no place fill a grid, and are not on the ground", () => {
  const found = places([NOWHERE, 0, NOWHERE], [NOWHERE, 0, NOWHERE]);
  expect([...found.grid].map((value) => value + 0)).toEqual([0, 0, NaN, NaN, 100, 0]);
  expect([...found.ground]).toEqual([NaN, NaN, 0, 0, NaN, NaN]);
});

test("spans end now, and leave out what is older", () => {
  const minutes = [
    [0, 9, 9],
    [6000, 2, 1],
    [7200, 5, 0],
  ];
  const spans = spansOf({ minutes, hours: [] }, "minute", 7290);
  expect(spans.at(-1)).toEqual({ start: 7260, work: 0, training: 0 });
  expect(spans.filter(({ work }) => work).map(Object.values)).toEqual(minutes.slice(1));
});

test("people with no value are sorted last, either way", () => {
  const rows = [null, 0.2, 0.9].map((mark) => ({ mark }) as Row);
  expect(sorted(rows, "mark", true).map(({ mark }) => mark)).toEqual([0.9, 0.2, null]);
  expect(sorted(rows, "mark", false).map(({ mark }) => mark)).toEqual([0.2, 0.9, null]);
});
