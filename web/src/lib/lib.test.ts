import { describe as group, expect, test } from "vitest";
import { DAY, figure, timeAxis, twoYears, valueAxis } from "./charts";
import { lifted, mix, parse } from "./colours";
import { t } from "./messages";
import { box, contains, inside, isBox, type Corner } from "./outline";
import * as s from "./selection";
import { asTree } from "./tree";
import { Viewport, WHOLE } from "./viewport";

group("outlines", () => {
  test("boxes that share an edge share no point, and miss none", () => {
    const points = Uint16Array.of(10, 10, 20, 10, 15, 20, 29, 19);
    expect([...inside(points, box([10, 10], [20, 20]))]).toEqual([1, 0, 0, 0]);
    expect([...inside(points, box([30, 20], [20, 10]))]).toEqual([0, 1, 0, 1]);
  });

  test("the middle of a five-pointed star is outside, as is what lies beyond the layout", () => {
    const star: Corner[] = [
      [0, -900],
      [530, 730],
      [-860, -280],
      [860, -280],
      [-530, 730],
    ];
    expect([contains(star, [0, 0]), contains(star, [0, -600]), isBox(star)]).toEqual([
      false,
      true,
      false,
    ]);
  });
});

group("selections", () => {
  const labels = { classes: Uint16Array.of(1, 2, 0, 0, 2), origins: Uint8Array.of(1, 2, 0, 0, 3) };
  const advice = {
    version: 4,
    classes: Uint16Array.of(1, 2, 1, 2, 2),
    confidence: Uint8Array.of(100, 100, 40, 90, 80),
  };
  const visible = (filter: Partial<s.Filter>) => [
    ...s.visibleRows(labels, Uint16Array.of(0, 0, 0, 1, 1), advice, { ...s.NO_FILTER, ...filter }),
  ];

  test("each filter hides its own", () => {
    expect(visible({ classes: [1] })).toEqual([0, 1, 0, 1, 1]);
    expect(visible({ classes: [0] })).toEqual([1, 1, 0, 0, 1]);
    expect(visible({ sources: [1], origins: [s.BULK] })).toEqual([1, 0, 1, 0, 0]);
    expect(visible({ confidence: [50, 90] })).toEqual([0, 0, 0, 1, 1]);
  });

  test("a bulk label leaves a person's equal one, and accepting touches only open patches", () => {
    const [all, open] = [Uint32Array.of(0, 1, 2, 3, 4), s.suggestions(labels, advice)];
    expect([...s.answered(labels, all, 1, open).origins]).toEqual([1, 2, 2, 2, 2]);
    expect([...s.answered(labels, all, "accept", open).classes]).toEqual([1, 2, 1, 2, 2]);
  });

  test("rows come once each, ranked ones first", () => {
    expect([...s.ordered(Uint8Array.of(1, 0, 1, 1), [3, 1], [0, 1, 2, 3])]).toEqual([3, 0, 2]);
    expect([...s.shuffled(50).toSorted()]).toEqual([...Array(50).keys()]);
  });
});

test("zooming keeps the place under the pointer", () => {
  const before = new Viewport(WHOLE, 800, 600);
  const after = new Viewport(before.moved([300, 200], [300, 200], 8), 800, 600);
  expect(after.toLayout([300, 200])).toEqual(before.toLayout([300, 200]));
});

test("dark colours are lifted and light ones kept", () => {
  expect(mix(0, 0xffffff, 128)).toBe(0x7f7f7f);
  expect(lifted(parse("#efc94c"))).toBe(parse("#efc94c"));
  expect(lifted(0) & 255).toBeGreaterThan(100);
});

test("messages count, and never read their values as messages", () => {
  expect([1, 1200].map((count) => t("gallery.everything", { count }))).toEqual([
    "1 patch",
    "1,200 patches",
  ]);
  expect(t("class.hide", { name: "a|{count}$&" })).toBe("Hide a|{count}$&");
});

group("charts", () => {
  const labels = ({ ticks }: { ticks: { label: string }[] }) => ticks.map(({ label }) => label);

  test("a value axis has round steps around its values, even one value or none", () => {
    expect(labels(valueAxis([0.11, 0.79]))).toEqual(["0", "0.2", "0.4", "0.6", "0.8"]);
    expect(labels(valueAxis([-120, 2600]))).toEqual(["-1000", "0", "1000", "2000", "3000"]);
    for (const values of [[0], [-3], [0.3, 0.3], []]) {
      const { low, high } = valueAxis(values);
      expect(low < high && values.every((value) => low < value && value < high)).toBe(true);
    }
    expect([0.12345, 1234.5].map(figure)).toEqual(["0.123", "1,235"]);
  });

  test("a time axis counts days, months or years", () => {
    const between = (first: string, last: string) =>
      labels(timeAxis(Date.parse(first), Date.parse(last)));
    expect(between("2021-06-01", "2021-06-09")).toEqual([
      "Jun 1",
      "Jun 3",
      "Jun 5",
      "Jun 7",
      "Jun 9",
    ]);
    expect(between("2020-11-20", "2021-03-10")).toEqual(["Dec", "2021", "Feb", "Mar"]);
    expect(between("2000-01-01", "2020-01-01")).toEqual([
      "2000",
      "2004",
      "2008",
      "2012",
      "2016",
      "2020",
    ]);
  });

  test("the short span is the last two years, unless the date shown is earlier", () => {
    const around = (shown: number) =>
      twoYears(0, 3000 * DAY, shown * DAY).map((time) => time / DAY);
    expect([2500, 1000, 10].map(around)).toEqual([
      [2270, 3000],
      [635, 1365],
      [0, 730],
    ]);
    expect(twoYears(0, 9, 5)).toEqual([0, 9]);
  });
});

test("children follow their parents", () => {
  const nodes = [
    { id: 1, parent_id: 3 },
    { id: 2, parent_id: null },
    { id: 3, parent_id: null },
  ];
  expect(asTree(nodes).map(({ id, depth }) => `${id}:${depth}`)).toEqual(["2:0", "3:0", "1:1"]);
});
