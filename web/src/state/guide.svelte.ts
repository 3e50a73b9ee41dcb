/** The guide: its suggestions, and the lists of patches that it wants answered. */
import { BYTES, api, data, halves, type Schema } from "../lib/api";
import { t } from "../lib/messages";
import { NO_FILTER, type Advice } from "../lib/selection";
import type { Explorer } from "./explorer.svelte";
import { notices } from "./notices.svelte";
import { project } from "./project.svelte";

const [FIRST_QUESTIONS, QUESTIONS] = [30, 20];

export class Guide {
  on = $state(false);
  advice = $state.raw<Advice | null>(null);
  private updating = false;

  constructor(private explorer: Explorer) {}

  /** Return whether the guide is ready; the user may cancel its preparation. */
  async start(): Promise<boolean> {
    if (this.on) return true;
    const job = await data(
      api.POST("/api/branches/{branch_id}/guide", { params: this.explorer.params }),
    );
    if (job && !(await project.follow(job))) return false;
    this.on = true;
    await this.update();
    return true;
  }

  stop(): void {
    const { explorer } = this;
    [this.on, this.advice] = [false, null];
    if (explorer.isQueue || explorer.pick?.kind === "suggested") explorer.select(null);
    if (explorer.colouring === "confidence") explorer.chosenColouring = undefined;
  }

  /** Catch up with the labels, skipping versions that have passed meanwhile. */
  async update(): Promise<void> {
    if (this.updating) return;
    this.updating = true;
    try {
      for (
        let view;
        this.on && (view = this.explorer.labels.view!).version !== this.advice?.version;
      ) {
        const params = { ...this.explorer.params, query: { version: view.version } };
        const bytes = await data(api.GET("/api/branches/{branch_id}/advice", { params, ...BYTES }));
        const [classes, confidence] = halves(bytes, view.count);
        const { explorer } = this;
        const before = explorer.rows;
        if (this.on) this.advice = { version: view.version, classes, confidence };
        // New suggestions may bring the marked patch under a filter.
        if (explorer.isQueue && explorer.focus.length && !explorer.targetCount)
          explorer.moveOn(before);
      }
    } finally {
      this.updating = false;
    }
  }

  private async ready(): Promise<boolean> {
    await this.explorer.labels.settled();
    return this.start();
  }

  async ask(): Promise<void> {
    const { explorer } = this;
    const { pick, focus } = explorer;
    if (!(await this.ready())) return;
    const body = {
      count: explorer.labelled ? QUESTIONS : FIRST_QUESTIONS,
      selection: explorer.describe(null),
    };
    const rows = await data(
      api.POST("/api/branches/{branch_id}/questions", { params: explorer.params, body }),
    );
    if (pick !== explorer.pick || focus !== explorer.focus) return; // the user has gone elsewhere
    explorer.select(rows.length ? { kind: "questions", rows } : null);
    if (!rows.length) notices.say(t("guide.noQuestions"));
  }

  async showMistakes(): Promise<void> {
    const { explorer } = this;
    if (!(await this.ready())) return;
    const found = await data(
      api.GET("/api/branches/{branch_id}/mistakes", { params: explorer.params }),
    );
    if (found.rows.length) explorer.select({ kind: "mistakes", ...found });
    else notices.say(t("guide.noMistakes"));
  }

  async startCheck(of: Schema["Checking"]["of"], count: number): Promise<void> {
    const { explorer } = this;
    await explorer.labels.settled();
    const body = { of, count, selection: explorer.describe(null) };
    await api.POST("/api/branches/{branch_id}/spot-checks", { params: explorer.params, body });
    await explorer.labels.load();
    this.resumeCheck();
  }

  resumeCheck(): void {
    this.explorer.filter = NO_FILTER; // every patch of the sample must be seen
    this.explorer.select({ kind: "check", rows: this.explorer.labels.view!.check!.waiting });
  }

  /** After the last question come the next ones; any other list just ends. */
  async finishQueue(): Promise<void> {
    const { explorer } = this;
    explorer.focus = [];
    if (explorer.pick?.kind === "questions") return this.ask();
    explorer.select(null);
  }
}
