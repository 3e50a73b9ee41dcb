/** Which campaign and which of its pages is open, kept in the address. */
import { readAddress, writeAddress, type Address } from "../lib/address";

export type Place = Pick<Address, "campaign" | "page" | "panel" | "case">;

class Route {
  place = $state.raw<Place>(readAddress());

  constructor() {
    addEventListener("popstate", () => (this.place = readAddress()));
  }

  go({ campaign, page, panel, case: task }: Place, replace = false): void {
    this.place = { campaign, page, panel, case: task };
    writeAddress({ step: "campaigns", ...this.place }, replace);
  }
}

export const route = new Route();
