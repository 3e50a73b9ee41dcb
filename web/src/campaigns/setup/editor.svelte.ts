/** A campaign's settings while they are edited. Edits outlast a visit to another page. */
import { api, data, type Schema } from "../../lib/api";
import { t } from "../../lib/messages";
import { notices } from "../../state/notices.svelte";
import { Directory } from "../people/directory.svelte";
import { route } from "../route.svelte";
import { Attempt } from "./attempt.svelte";
import { campaigns } from "./list.svelte";
import { changes, hasNewHost, type Plan } from "./plans";

type View = Omit<Schema["SetupView"], "plan"> & { plan: Plan };

export class Editor {
  view = $state.raw<View>()!;
  plan = $state<Plan>()!;
  attempt = new Attempt();
  /** The browser's own copies of uploaded examples, until they are saved. */
  previews: Record<string, string> = {};
  readonly params;

  constructor(readonly id: number) {
    this.params = { path: { campaign_id: id } };
  }

  // These are not derived, since that would end with the page that first made the editor.
  private get edits() {
    return this.view ? changes(this.view.plan, $state.snapshot(this.plan)) : {};
  }
  get isDirty() {
    return Object.keys(this.edits).length > 0;
  }
  get isDraft() {
    return this.view.state === "draft";
  }

  /** Show what the server holds, under any edits that are not saved yet. */
  take(view: View): void {
    const { materials, training, ...rest } = this.edits as Partial<Plan>;
    const plan = structuredClone(view.plan);
    Object.assign(plan.materials, materials);
    Object.assign(plan.training, training);
    [this.view, this.plan] = [view, { ...plan, ...rest }];
  }

  async load(): Promise<void> {
    this.take(await data(api.GET("/api/campaigns/{campaign_id}/setup", { params: this.params })));
  }

  discard(): void {
    [this.plan, this.attempt.error] = [structuredClone(this.view.plan), ""];
  }

  /** Save any edits and then, if a page is given, go there. */
  async save(state?: View["state"], page?: "work" | "people"): Promise<void> {
    const [{ params }, layers] = [this, this.view.plan.materials.layers];
    if (this.isDirty) {
      const body = this.edits;
      this.view = await data(api.PATCH("/api/campaigns/{campaign_id}/setup", { params, body }));
      this.discard();
      if (!state && !page) notices.say(t("setup.saved"));
    }
    if (state) {
      const body = { state };
      this.take(await data(api.PUT("/api/campaigns/{campaign_id}/state", { params, body })));
    }
    if (page === "people") await new Directory(this.id).ensureMain().catch(notices.fail);
    await campaigns.load();
    if (page) route.go({ campaign: this.id, page });
    if (hasNewHost(layers, this.view.plan.materials.layers)) location.reload();
  }

  /** Add tasks, known answers or a model. Returns whether they were. */
  async extend(body: Schema["Additions"], attempt: Attempt): Promise<boolean> {
    const request = { params: this.params, body };
    const job = await data(api.POST("/api/campaigns/{campaign_id}/tasks", request));
    const outcome = await attempt.follow(job);
    if (!outcome) return false;
    await Promise.all([this.load(), campaigns.load()]);
    const notes = outcome.notes!.filter((note) => !this.view.notes.includes(note));
    notices.say(t("setup.added"), notes);
    return true;
  }

  async clearAnswers(): Promise<void> {
    const request = { params: this.params };
    this.take(await data(api.DELETE("/api/campaigns/{campaign_id}/setup/answers", request)));
    await campaigns.load();
  }

  async remove(): Promise<void> {
    await api.DELETE("/api/campaigns/{campaign_id}", { params: this.params });
    delete editors[this.id];
    route.go({}, true);
  }
}

const editors: Record<number, Editor> = {};
export const editorOf = (id: number) => (editors[id] ??= new Editor(id));
addEventListener("beforeunload", (event) => {
  if (Object.values(editors).some((editor) => editor.isDirty)) event.preventDefault();
});
