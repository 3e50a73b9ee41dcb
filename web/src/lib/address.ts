/** What the screen shows, kept in the address so that reload and Back work. */
import type { Colouring } from "./colours";
import type { Filter, Outline, Pick } from "./selection";
import type { Camera } from "./viewport";

export const STEPS = ["imagery", "explore", "campaigns"] as const;
export type Step = (typeof STEPS)[number];
export type Page =
  | "new"
  | "setup"
  | "people"
  | "dashboard"
  | "results"
  | "review"
  | "work"
  | "board"
  | "feedback"
  | "account";

export interface Address {
  /** Left out where a branch says it. */
  step?: Step;
  campaign?: number;
  page?: Page;
  case?: number;
  /** A part of the page. */
  panel?: string;
  entry?: number;
  scene?: number;
  shown?: string[];
  place?: [number, number];
  index?: string;
  long?: boolean;
  view?: number[];
  branch?: number;
  layout?: number;
  frame?: number;
  colouring?: Colouring;
  model?: number;
  bands?: number[];
  guide?: boolean;
  filter?: Filter;
  camera?: Camera;
  pick?: Exclude<Pick, Outline> | Omit<Outline, "points">;
}

export function readAddress(): Address {
  try {
    const entries = [...new URLSearchParams(location.hash.slice(1))];
    return Object.fromEntries(entries.map(([key, value]) => [key, JSON.parse(value)]));
  } catch {
    return {}; // an address that was cut short opens the usual view
  }
}

/** Back returns from another step, entry, branch or layout; anything else replaces the last. */
export function writeAddress(address: Address, replace = false): void {
  const entries = Object.entries(address).filter(([, value]) => value !== undefined);
  const hash = `#${new URLSearchParams(entries.map(([key, value]) => [key, JSON.stringify(value)]))}`;
  const old = readAddress();
  const keys = ["step", "entry", "branch", "layout"] as const;
  const moved =
    !replace &&
    (keys.some((key) => old[key] && old[key] !== address[key]) ||
      (["campaign", "page", "panel", "case"] as const).some((key) => old[key] !== address[key]));
  history[moved ? "pushState" : "replaceState"](null, "", hash);
}
