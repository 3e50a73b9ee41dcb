/** The project's campaigns, as the organiser's screens know them. */
import { api, data, type Schema } from "../../lib/api";

class CampaignList {
  all = $state.raw<Schema["Briefing"][]>();
  /** The explorer's selection, on its way to the wizard. */
  patches?: Schema["TasksForm"];

  /** One that is unchanged stays the same object, so that its pages do not start over. */
  async load(): Promise<void> {
    const fresh = await data(api.GET("/api/campaigns"));
    this.all = fresh.map(
      (own) => this.all?.find((old) => old.id === own.id && old.revision === own.revision) ?? own,
    );
  }
}

export const campaigns = new CampaignList();
