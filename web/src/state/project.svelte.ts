/** The project, and its jobs. */
import { api, data, pause, type Schema } from "../lib/api";
import { css, lifted, parse } from "../lib/colours";
import { t } from "../lib/messages";
import { asTree } from "../lib/tree";
import { notices } from "./notices.svelte";

export type Class = Schema["ProjectClass"];
export type Dataset = Schema["DatasetView"];
export type Job = Schema["Job"];

class Project {
  view = $state.raw<Schema["ProjectView"] | null>(null);
  running = $state.raw<Job[]>([]);

  classes = $derived(asTree(this.view?.classes.filter((entry) => !entry.removed) ?? []));
  private byId = $derived(new Map(this.view?.classes.map((entry) => [entry.id, entry])));
  /** Each class's colour on screen, by its id. */
  palette = $derived.by(() => {
    const palette = new Uint32Array(65536);
    for (const [id, entry] of this.byId) palette[id] = lifted(parse(entry.colour));
    return palette;
  });

  async load(): Promise<void> {
    this.view = await data(api.GET("/api/project"));
  }

  className(id: number): string {
    return this.byId.get(id)?.name ?? t(id < 0 ? "class.untold" : "class.none");
  }

  classColour(id: number): string {
    return id > 0 ? css(this.palette[id]) : "#555d68";
  }

  datasetOf(branch: number | undefined): Dataset | undefined {
    return this.view?.datasets.find((dataset) => dataset.branches.some(({ id }) => id === branch));
  }

  /** Show a job until it ends. Return its outcome, or null if it did not finish. */
  async follow(job: Job): Promise<Schema["Outcome"] | null> {
    const others = () => this.running.filter(({ id }) => id !== job.id);
    try {
      while (job.state === "running") {
        this.running = [...others(), job].sort((a, b) => a.id - b.id);
        await pause(120);
        job = (await data(api.GET("/api/jobs"))).find(({ id }) => id === job.id) ?? job;
      }
    } finally {
      this.running = others();
    }
    const outcome = job.outcome!;
    if (outcome.message) notices.say(outcome.message, outcome.notes, job.state === "failed");
    return job.state === "done" ? outcome : null;
  }

  cancel(job: Job): void {
    api.DELETE("/api/jobs/{job_id}", { params: { path: { job_id: job.id } } }).catch(notices.fail);
  }
}

export const project = new Project();
