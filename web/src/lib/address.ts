/** What the screen shows, kept in the address so that reload and Back work. */
import type { Colouring } from "./colours";
import type { Filter, Outline, Pick } from "./selection";
import type { Camera } from "./viewport";

export interface Address {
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

/** Another branch or layout is a new step for Back; anything else replaces the last. */
export function writeAddress(address: Address): void {
  const entries = Object.entries(address).filter(([, value]) => value !== undefined);
  const hash = `#${new URLSearchParams(entries.map(([key, value]) => [key, JSON.stringify(value)]))}`;
  const { branch, layout } = readAddress();
  const moved = branch && (branch !== address.branch || (layout && layout !== address.layout));
  history[moved ? "pushState" : "replaceState"](null, "", hash);
}
