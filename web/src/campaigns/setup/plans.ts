/** Ready-made parts of a plan, and sums that the forms show. */
import type { Schema } from "../../lib/api";
import { t } from "../../lib/messages";

/** On its way to the server, the gauge's `rain` may be the name of an upload. */
export type Plan = Omit<Schema["Plan"], "materials"> & {
  materials: Omit<Schema["Materials"], "rain"> & { rain: unknown[] | string };
};
export type Layer = Schema["Layer"];
export type Use = "work" | "gold" | "test" | "exam" | "practice";
export const MATERIALS = [
  "background",
  "examples",
  "high-resolution",
  "false-colour",
  "ndvi",
  "elevation",
] as const;

export const layerOf = (own: Partial<Layer>): Layer => ({
  ...{ name: "", kind: "imagery", imagery: null, url: "", layers: "", credit: "", captured: "" },
  ...own,
});

/** Other hosts' tiles. None is on unless an organiser turns it on. */
export const HOSTS = [
  {
    key: "esri",
    terms: "https://www.arcgis.com/home/item.html?id=8e90a00a0a6845a49262e0b756f57a10",
    name: "Esri World Imagery",
    url: "https://server.arcgisonline.com/ArcGIS/rest/services/World_Imagery/MapServer/tile/{z}/{y}/{x}",
    credit: "Esri World Imagery, and its providers",
    captured: "",
  },
  {
    key: "eox",
    terms: "https://cloudless.eox.at/documentation/license",
    name: "EOxCloudless 2023",
    url: "https://tiles.maps.eox.at/wmts/1.0.0/s2cloudless-2023_3857/default/g/{z}/{y}/{x}.jpg",
    credit:
      "EOxCloudless https://cloudless.eox.at by EOX IT Services GmbH (contains modified Copernicus Sentinel data 2023)",
    captured: "2023",
  },
  {
    key: "osm",
    terms: "https://operations.osmfoundation.org/policies/tiles/",
    name: "OpenStreetMap",
    url: "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
    credit: "© OpenStreetMap contributors",
    captured: "",
  },
] as const;

/** The study's five cycles. Two random groups get the third and fourth in opposite orders. */
export function studyCycles(practice: number): Pick<Schema["Training"], "cycles" | "orders"> {
  const unlocks = [[], ["background", "examples"], ["high-resolution"], ["false-colour"], ["ndvi"]];
  return {
    cycles: ([0, 1, 2, 3, 4] as const).map((place) => ({
      title: t(`setup.study.${place}`),
      lesson: t(`setup.study.${place}.lesson`),
      unlocks: unlocks[place] as Schema["Cycle"]["unlocks"],
      practice: place ? Math.min(3, practice) : 0,
    })),
    orders: [
      [0, 1, 2, 3, 4],
      [0, 1, 3, 2, 4],
    ],
  };
}

/** Groups' orders once a cycle is gone. */
export const withoutCycle = (orders: number[][], gone: number) =>
  orders.map((order) => order.filter((own) => own !== gone).map((own) => own - Number(own > gone)));

/** A first split of some known points: mostly gold, and among the tasks themselves, some work. */
export function usualSplit(count: number, areTasks: boolean, total: number): Record<Use, number> {
  const gold = areTasks ? Math.min(count, Math.ceil(total / 4), 100) : count;
  return { gold, test: 0, exam: 0, practice: 0, work: count - gold };
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The settings that differ, so that a save leaves alone what someone else has changed. */
export function changes(old: object, edited: object): Record<string, unknown> {
  const found: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(edited)) {
    const was = (old as Record<string, unknown>)[key];
    if (JSON.stringify(was) === JSON.stringify(value)) continue;
    found[key] = isTable(was) && isTable(value) ? changes(was, value) : value;
  }
  return found;
}

/** The page may only load pictures from hosts that were known when it was loaded. */
export const hasNewHost = (old: Layer[], layers: Layer[]) =>
  layers.some(({ kind, url }) => kind !== "imagery" && !old.some((own) => own.url === url));
