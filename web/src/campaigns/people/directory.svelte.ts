/** The project's people and invitations, as one campaign's page shows them. */
import { api, data, type Schema } from "../../lib/api";
import { t } from "../../lib/messages";

export type Role = Schema["Person"]["role"];

export const roleChoices = () =>
  (["volunteer", "expert", "organiser"] as const).map((value) => ({
    value,
    name: t(`account.role.${value}`),
    hint: t(`people.role.${value}`),
  }));

export class Directory {
  view = $state.raw<Schema["Directory"]>();
  /** Links of experts and organisers, which the server tells only once. */
  private told: Record<number, Schema["ShownLink"] | null> = {};
  private loads = 0;
  readonly campaign: number;

  constructor(campaign: number) {
    this.campaign = campaign;
  }

  /** Those into this campaign or into none, the newest first. */
  get invitations(): Schema["ShownInvitation"][] {
    return (this.view?.invitations ?? [])
      .filter(({ invitation }) => (invitation.campaign_id ?? this.campaign) === this.campaign)
      .map(({ invitation, link }) => ({ invitation, link: link ?? this.told[invitation.id] }))
      .reverse();
  }

  /** The link that lets volunteers into this campaign. */
  get main(): Schema["ShownInvitation"] | undefined {
    return this.invitations.find(
      ({ invitation: own }) => own.role === "volunteer" && own.campaign_id,
    );
  }

  /** Make that link, unless there is one. */
  async ensureMain(): Promise<void> {
    await this.load();
    if (!this.main) await this.invite({});
  }

  async load(): Promise<void> {
    const load = ++this.loads;
    const view = await data(api.GET("/api/people"));
    if (load === this.loads) this.view = view;
  }

  async invite(wish: Schema["NewInvitation"]): Promise<void> {
    const body = { ...wish, campaign_id: this.campaign };
    const { invitation, link } = await data(api.POST("/api/people/invitations", { body }));
    this.told[invitation.id] = link;
    await this.load();
  }

  async revoke(invitation_id: number): Promise<void> {
    const params = { path: { invitation_id } };
    await api.DELETE("/api/people/invitations/{invitation_id}", { params });
    await this.load();
  }

  async addRoster(file: File): Promise<Schema["Handout"]> {
    const reply = api.POST("/api/people/roster", {
      params: { query: { name: file.name, campaign_id: this.campaign } },
      headers: { "Content-Type": "application/octet-stream" },
      body: file,
      bodySerializer: () => file,
    });
    const handout = await data(reply);
    this.load().catch(() => {}); // the links must show even so
    return handout;
  }
}
