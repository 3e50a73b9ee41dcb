/** Which step, which branch and which dialog are open. */
import { route } from "../campaigns/route.svelte";
import { readAddress, STEPS, writeAddress, type Address, type Step } from "../lib/address";
import { api, data, pause } from "../lib/api";
import { Explorer } from "./explorer.svelte";
import { notices } from "./notices.svelte";
import { project, type Class, type Job } from "./project.svelte";
import { Viewer } from "./viewer.svelte";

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
        | "check"
        | "files"
        | "fetch"
        | "reading"
        | "composite"
        | "cut"
        | "remove-entry";
    }
  | { name: "class"; entry?: Class };

class App {
  explorer = $state.raw<Explorer | null>(null);
  viewer = $state.raw<Viewer | null>(null);
  step = $state<Step>();
  dialog = $state.raw<Dialog | null>(null);
  loading = $state(true);
  private openings = 0;
  /** Where each step was left. */
  private left: Partial<Record<Step, Address>> = {};

  async start(): Promise<void> {
    await this.open(readAddress(), true);
    const jobs = await data(api.GET("/api/jobs"));
    for (const job of jobs.filter(({ state }) => state === "running")) {
      if (["add", "fetch", "composite"].includes(job.kind)) this.follow(job);
      if (job.kind === "export") this.followExport(job).catch(notices.fail);
    }
  }

  /**
   * Open what an address names or, if that is gone, the newest of its kind. `arrived` says that
   * the browser is at that address already.
   */
  async open(address: Address, arrived = false): Promise<void> {
    const opening = ++this.openings;
    this.loading = true;
    try {
      await this.explorer?.labels.settled();
      await project.load();
      const newest = project.view!.datasets.at(-1)?.branches[0].id;
      const step = STEPS.find((own) => own === address.step) ?? (newest ? "explore" : "imagery");
      if (step === "explore" && !project.datasetOf(address.branch)) address = { branch: newest };
      const branch = step === "explore" && address.branch;
      const next = branch ? await new Explorer(branch).open(address) : null;
      if (opening !== this.openings) return next?.layouts.close();
      if (this.step) this.left[this.step] = (this.explorer ?? this.viewer)?.address ?? route.place;
      this.explorer?.layouts.close();
      this.viewer = step === "imagery" ? (this.viewer ?? new Viewer()).go(address) : null;
      [this.explorer, this.step] = [next, step];
      if (step === "campaigns") return route.go(address, arrived);
      const shown = this.viewer ? { ...address, step, entry: this.viewer.id } : next?.address;
      writeAddress(shown ?? { step }, arrived);
    } finally {
      if (opening === this.openings) this.loading = false;
    }
  }

  async goTo(step: Step): Promise<void> {
    if (step !== this.step) await this.open({ ...this.left[step], step });
  }

  /** Show an entry of the imagery, by default the newest, after the list has changed. */
  async showEntry(id?: number, scene?: number): Promise<void> {
    await project.load();
    if (this.viewer) this.viewer.choose(id, scene);
    else this.left.imagery = { ...this.left.imagery, entry: id, scene };
  }

  /** Show a job that adds to the project, and then what it added. */
  async follow(job: Job): Promise<void> {
    try {
      if (project.running.some(({ id }) => id === job.id)) return;
      const outcome = await project.follow(job);
      if (!outcome) return;
      // A dialog that is open is about what the screen shows now.
      while (this.dialog) await pause(120);
      if (outcome.imagery) return await this.showEntry(outcome.imagery);
      await project.load();
      if (this.step === "campaigns") return; // where a form may be half filled
      const dataset = project.view!.datasets.find(({ id }) => id === outcome.dataset);
      await this.open({ branch: dataset?.branches[0].id });
    } catch (error) {
      notices.fail(error);
    }
  }

  async followExport(job: Job): Promise<void> {
    const file = (await project.follow(job))?.file;
    if (!file) return;
    const href = `/api/exports/${file.split("/").map(encodeURIComponent).join("/")}`;
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  }
}

export const app = new App();
