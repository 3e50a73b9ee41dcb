/** A campaign's figures, kept fresh. Only the small pulse is polled; the rest is read on a change. */
import { BYTES, api, data, type Schema } from "../../lib/api";
import { readPlaces, readStates, type Places, type States } from "./points";

export type Kind = "pace" | "tasks" | "crowd" | "work-report" | "test-report";
const [POLL, EAGER, EAGER_POLLS] = [3000, 700, 20];
const BASE = "/api/campaigns/{campaign_id}/dashboard";

export class Live {
  pulse = $state.raw<Schema["DashboardPulse"]>();
  outline = $state.raw<Schema["DashboardOutline"]>();
  pace = $state.raw<Schema["PaceFigures"]>();
  tasks = $state.raw<Schema["TaskFigures"]>();
  crowd = $state.raw<Schema["CrowdFigures"]>();
  places = $state.raw<Places>();
  states = $state.raw<States>();
  /** Why the last poll failed. */
  problem = $state("");

  readonly path: { campaign_id: number };
  readonly address: string;
  private had: Record<string, number> = {};

  constructor(id: number) {
    this.path = { campaign_id: id };
    this.address = `/api/campaigns/${id}/dashboard`;
  }

  private async readChanged(want: Kind[], made: Record<string, number>): Promise<void> {
    const params = { path: this.path };
    const part = (part: "places" | "states") =>
      data(api.GET(`${BASE}/map/{part}`, { params: { path: { ...this.path, part } }, ...BYTES }));
    const readers: [Kind, string, () => Promise<unknown>][] = [
      ["pace", "pace", async () => (this.pace = await data(api.GET(`${BASE}/pace`, { params })))],
      [
        "tasks",
        "tasks",
        async () => (this.tasks = await data(api.GET(`${BASE}/tasks`, { params }))),
      ],
      ["tasks", "places", async () => (this.places = readPlaces(await part("places")))],
      ["tasks", "states", async () => (this.states = readStates(await part("states")))],
      [
        "crowd",
        "crowd",
        async () => (this.crowd = await data(api.GET(`${BASE}/crowd`, { params }))),
      ],
    ];
    await Promise.all(
      readers.map(async ([kind, name, read]) => {
        if (!want.includes(kind) || made[name] === this.had[name]) return;
        if (made[name]) await read();
        this.had[name] = made[name];
      }),
    );
  }

  private async poll(want: Kind[], isFirst: boolean): Promise<boolean> {
    const { path } = this;
    const pulse = await data(api.GET(`${BASE}/pulse`, { params: { path, query: { want } } }));
    if (isFirst || !this.outline || pulse.made.places !== this.pulse?.made.places)
      this.outline = await data(api.GET(`${BASE}/outline`, { params: { path } }));
    this.pulse = pulse;
    await this.readChanged(want, pulse.made);
    return want.every((kind) => pulse.made[kind]);
  }

  /** Keep some digests fresh, while the page can be seen, until the returned function is called. */
  follow(want: Kind[]): () => void {
    let [timer, polls, stopped] = [0, 0, false];
    const tick = async () => {
      let isComplete = true;
      try {
        if (!document.hidden) isComplete = await this.poll(want, !polls++);
        this.problem = "";
      } catch (error) {
        this.problem = (error as Error).message;
      }
      const wait = isComplete || polls > EAGER_POLLS ? POLL : EAGER;
      if (!stopped) timer = window.setTimeout(tick, wait);
    };
    timer = window.setTimeout(tick);
    return () => ((stopped = true), clearTimeout(timer));
  }
}
