/** Which branch and which dialog are open. */
import { readAddress, type Address } from "../lib/address";
import { api, data } from "../lib/api";
import { Explorer } from "./explorer.svelte";
import { notices } from "./notices.svelte";
import { project, type Class, type Job } from "./project.svelte";

export type Dialog =
  | {
      name:
        | "add"
        | "export"
        | "layout"
        | "branch"
        | "remove-branch"
        | "merge"
        | "keys"
        | "diverse"
        | "check";
    }
  | { name: "class"; entry?: Class };

class App {
  explorer = $state.raw<Explorer | null>(null);
  dialog = $state.raw<Dialog | null>(null);
  loading = $state(true);
  private openings = 0;

  async start(): Promise<void> {
    await this.open(readAddress());
    const jobs = await data(api.GET("/api/jobs"));
    for (const job of jobs.filter(({ state }) => state === "running")) {
      if (job.kind === "add") this.followAddition(job).catch(notices.fail);
      if (job.kind === "export") this.followExport(job).catch(notices.fail);
    }
  }

  /** Open the branch in an address or, if it is gone, the newest dataset. */
  async open(address: Address): Promise<void> {
    const opening = ++this.openings;
    this.loading = true;
    try {
      await this.explorer?.labels.settled();
      await project.load();
      if (!project.datasetOf(address.branch))
        address = { branch: project.view!.datasets.at(-1)?.branches[0].id };
      const next = address.branch ? await new Explorer(address.branch).open(address) : null;
      if (opening !== this.openings) return next?.layouts.close();
      this.explorer?.layouts.close();
      this.explorer = next;
    } finally {
      if (opening === this.openings) this.loading = false;
    }
  }

  async followAddition(job: Job): Promise<void> {
    const outcome = await project.follow(job);
    if (!outcome) return;
    await project.load();
    const dataset = project.view!.datasets.find(({ id }) => id === outcome.dataset);
    await this.open({ branch: dataset?.branches[0].id });
  }

  async followExport(job: Job): Promise<void> {
    const file = (await project.follow(job))?.file;
    if (!file) return;
    const href = `/api/exports/${file.split("/").map(encodeURIComponent).join("/")}`;
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  }
}

export const app = new App();
