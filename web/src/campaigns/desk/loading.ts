/** What the desk asks the server for. Nothing here needs a map. */
import { api, data, type Schema } from "../../lib/api";

export type Briefing = Schema["Briefing"];
export type Spread = Required<Schema["Spread"]>;
export type Outlook = Schema["Outlook"];
export type Answer = Omit<Schema["Answer"], "ticket">;
export type Measure = NonNullable<Answer["measures"]>[number];

/** One sight, whose replies are kept so that it can be loaded ahead. */
export class Sight {
  readonly #path;
  readonly #revision;
  #spread?: Promise<Spread>;
  #curves?: Promise<Schema["Curves"]>;

  constructor(campaign_id: number, sight: number, revision: string) {
    this.#path = { campaign_id, sight };
    this.#revision = revision;
  }

  address = (file: string) =>
    `/api/campaigns/${this.#path.campaign_id}/sights/${this.#path.sight}/${file}?v=${this.#revision}`;

  spread() {
    const params = { path: this.#path };
    return (this.#spread ??= data(
      api.GET("/api/campaigns/{campaign_id}/sights/{sight}", { params }),
    ).catch((error) => ((this.#spread = undefined), Promise.reject(error))) as Promise<Spread>);
  }

  curves() {
    const params = { path: this.#path };
    return (this.#curves ??= data(
      api.GET("/api/campaigns/{campaign_id}/sights/{sight}/curves", { params }),
    ).catch((error) => ((this.#curves = undefined), Promise.reject(error))));
  }

  measure(body: Measure, view: string, scene: number) {
    const params = { path: this.#path, query: { view, scene } };
    return data(api.POST("/api/campaigns/{campaign_id}/sights/{sight}/measures", { params, body }));
  }
}

export const readShelf = (campaign_id: number) =>
  data(api.GET("/api/campaigns/{campaign_id}/shelf", { params: { path: { campaign_id } } }));
