/** A branch's labels. A change shows at once, and counts as saved only when the server says so. */
import { BYTES, api, data, halves, type Schema } from "../lib/api";
import { t } from "../lib/messages";
import type { Answer, Labels } from "../lib/selection";
import { notices } from "./notices.svelte";
import { project } from "./project.svelte";

export class LabelStore {
  now = $state.raw<Labels>({ classes: new Uint16Array(), origins: new Uint8Array() });
  view = $state.raw<Schema["BranchView"] | null>(null);
  pending = $state(0);
  failed = $state(false);
  /** Patches were added elsewhere, so the branch must be opened anew. */
  outgrown = $state(false);

  private saved = this.now;
  private version = 0;
  private queue = Promise.resolve();
  private changes = 0;
  private failures = 0;

  constructor(private path: { branch_id: number }) {}

  /** Take the server's state, unless a change was made meanwhile. */
  async load(): Promise<void> {
    const [{ path }, changes] = [this, this.changes];
    const view = await data(api.GET("/api/branches/{branch_id}", { params: { path } }));
    const params = { path, query: { version: view.version } };
    const bytes = await data(api.GET("/api/branches/{branch_id}/labels", { params, ...BYTES }));
    if (changes !== this.changes || this.pending) return;
    const [classes, origins] = halves(bytes, view.count);
    if ((this.outgrown = view.count !== (this.view ?? view).count)) return;
    this.now = this.saved = { classes, origins };
    [this.view, this.version] = [view, view.version];
  }

  /** Changes go one at a time. After one fails, those that were built on it are dropped. */
  private change(send: () => Promise<Schema["Saved"]>, expected?: Labels): Promise<void> {
    const failures = this.failures;
    this.now = expected ?? this.now;
    this.pending++;
    this.changes++;
    this.queue = this.queue.then(async () => {
      try {
        if (failures !== this.failures) return;
        this.version = (await send()).version;
        [this.saved, this.failed] = [expected ?? this.saved, false];
      } catch (error) {
        [this.now, this.failed] = [this.saved, true];
        this.failures++;
        notices.say(t("status.lost", { count: this.pending }), [(error as Error).message], true);
      } finally {
        if (!--this.pending) this.load().catch(notices.fail);
      }
    });
    return this.queue;
  }

  /** Resolves when every change so far is saved or refused. */
  settled(): Promise<void> {
    return this.queue;
  }

  give(selection: Schema["Selection"], answer: Answer, expected: Labels): Promise<void> {
    const request = { params: { path: this.path }, body: { selection, answer } };
    return this.change(() => data(api.POST("/api/branches/{branch_id}/labels", request)), expected);
  }

  step(kind: "undo" | "redo"): Promise<void> {
    return this.change(async () => {
      const request = { params: { path: this.path }, body: { kind, version: this.version } };
      const saved = await data(api.POST("/api/branches/{branch_id}/steps", request));
      notices.say(t(saved.count ? `${kind}.done` : `${kind}.nothing`, { count: saved.count }));
      await project.load(); // a removed class may be back
      return saved;
    });
  }
}
