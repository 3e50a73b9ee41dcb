/** Everything that the plot, the map and the gallery share about one open branch. */
import type { Address } from "../lib/address";
import { BYTES, api, data, halves, type Schema } from "../lib/api";
import { pointColours, type Colouring } from "../lib/colours";
import { t } from "../lib/messages";
import * as s from "../lib/selection";
import { Thumbnails } from "../lib/thumbnails";
import { WHOLE } from "../lib/viewport";
import { Guide } from "./guide.svelte";
import { LabelStore } from "./labels.svelte";
import { LayoutStore } from "./layouts.svelte";
import { notices } from "./notices.svelte";
import { project, type Dataset } from "./project.svelte";

export type Tool = "box" | "lasso" | "pan";

export class Explorer {
  readonly params: { path: { branch_id: number } };
  readonly labels: LabelStore;
  readonly layouts: LayoutStore;
  readonly guide: Guide;
  sources: Uint16Array = new Uint16Array();
  private tints: Uint8Array = new Uint8Array();
  private mixed: Uint32Array = new Uint32Array();

  /** Where the latest answers were given, if each moved the focus on. */
  private trail: { pick: s.Pick | null; focus: number[] }[] = [];

  filter = $state.raw(s.NO_FILTER);
  pick = $state.raw<s.Pick | null>(null);
  /** Patches singled out in the gallery; if there are any, keys label only these. */
  focus = $state.raw<number[]>([]);
  hover = $state<number | null>(null);
  camera = $state.raw(WHOLE);
  tool = $state<Tool>("box");
  mosaic = $state<boolean>();
  chosenColouring = $state<Colouring>();
  chosenBands = $state.raw<number[]>();
  model = $state.raw<{ id: number; classes: Uint16Array } | null>(null);
  /** What a list of similar patches was found from. */
  examples = $state.raw<Schema["Selection"] | null>(null);
  private ranking = $state.raw<{ pick: s.Pick; rows: Uint32Array } | null>(null);

  constructor(readonly id: number) {
    this.params = { path: { branch_id: id } };
    this.labels = new LabelStore(this.params.path);
    this.layouts = new LayoutStore(this.params.path);
    this.guide = new Guide(this);
  }

  private known?: Dataset; // a removed branch is still drawn until the next has loaded
  dataset: Dataset = $derived.by(() => (this.known = project.datasetOf(this.id) ?? this.known!));
  branch = $derived.by(() => this.dataset.branches.find(({ id }) => id === this.id)!);
  suggested = $derived.by(() => s.suggestions(this.labels.now, this.guide.advice));
  visible = $derived.by(() =>
    s.visibleRows(this.labels.now, this.sources, this.guide.advice, this.filter),
  );
  selected = $derived.by(() => this.pick && this.marks(this.pick));
  counts = $derived.by(() => s.tally(this.labels.now.classes));
  labelled = $derived(this.sources.length - this.counts[0]);
  isQueue = $derived(s.QUEUES.some((kind) => kind === this.pick?.kind));
  /** In a spot check, nothing may give the suggestion away. */
  isBlind = $derived(this.pick?.kind === "check");
  isRanked = $derived(this.ranking !== null && this.ranking.pick === this.pick);
  /** The gallery's rows: the selection or, with none, all that is visible. */
  rows = $derived.by(() => {
    const first = this.isRanked
      ? this.ranking!.rows
      : this.pick && "rows" in this.pick
        ? this.pick.rows
        : [];
    return s.ordered(this.selected ?? this.visible, first, this.mixed);
  });
  focused = $derived(this.focus.filter((row) => (this.selected ?? this.visible)[row]));
  /** What a key labels. */
  target: s.Pick | null = $derived(
    this.focus.length || this.isQueue ? { kind: "picked", rows: this.focused } : this.pick,
  );
  targetCount = $derived(
    this.focus.length || this.isQueue ? this.focused.length : this.pick ? this.rows.length : 0,
  );

  colouring: Colouring = $derived.by(
    () => this.chosenColouring ?? (this.labelled || !this.dataset.side ? "class" : "imagery"),
  );
  colours = $derived.by(() => {
    const [{ sources, tints }, { palette }] = [this, project];
    const known = {
      labels: this.labels.now,
      advice: this.guide.advice,
      predicted: this.model?.classes ?? null,
    };
    return pointColours(this.isBlind ? "imagery" : this.colouring, {
      sources,
      tints,
      palette,
      ...known,
    });
  });
  private bandKey = $derived(String(this.chosenBands ?? this.dataset.rgb));
  bands = $derived(this.bandKey.split(",").map(Number));
  private side = $derived(Math.min(this.dataset.side, 160));
  pictures = $derived.by(() =>
    this.side ? new Thumbnails(this.id, this.bands, this.side, notices.fail) : null,
  );

  /** Thumbnails come onto the plot when there is room for a fair share of them. */
  showsMosaic = $derived.by(
    () =>
      this.mosaic ?? (this.camera.zoom > 1.2 && this.sources.length / this.camera.zoom ** 2 < 1500),
  );

  async open(address: Address): Promise<this> {
    const [bytes] = await Promise.all([
      data(api.GET("/api/branches/{branch_id}/patches", { params: this.params, ...BYTES })),
      this.labels.load(),
      this.layouts.open(this.branch.count, address.layout, address.frame),
    ]);
    [this.sources, this.tints] = halves(bytes, this.branch.count);
    this.mixed = s.shuffled(this.branch.count);
    [this.filter, this.camera] = [address.filter ?? s.NO_FILTER, address.camera ?? WHOLE];
    [this.chosenColouring, this.chosenBands] = [address.colouring, address.bands];
    this.restore(address).catch(notices.fail);
    return this;
  }

  private async restore({ pick, model, guide }: Address): Promise<void> {
    if (model) await this.compareWith(model);
    if (guide) await this.guide.start();
    if (!pick || this.pick) return;
    if (pick.kind !== "outline") this.select(pick);
    else this.select({ ...pick, points: await this.layouts.points(pick.layout, pick.frame) });
  }

  get address(): Address {
    const { pick, layouts } = this;
    const long = pick && "rows" in pick && pick.rows.length > 500;
    const outline = pick?.kind === "outline" && { ...pick, points: undefined };
    return {
      branch: this.id,
      layout: layouts.id,
      frame: layouts.pinned,
      colouring: this.chosenColouring,
      model: this.model?.id,
      bands: this.chosenBands,
      guide: this.guide.on || undefined,
      filter: this.filter === s.NO_FILTER ? undefined : this.filter,
      camera: this.camera === WHOLE ? undefined : this.camera,
      pick: pick && !long ? outline || pick : undefined,
    };
  }

  marks(pick: s.Pick): Uint8Array {
    return s.pickedRows(pick, this.labels.now, this.guide.advice, this.visible);
  }

  /** A pick as the server takes it. An exact one is refused if the server finds other rows. */
  describe(pick: s.Pick | null, exact = false): Schema["Selection"] {
    pick ??= { kind: "all" };
    return s.describe(pick, this.filter, this.guide.advice, exact ? this.marks(pick) : undefined);
  }

  /** `dragging` puts off the ranking until the outline has come to rest. */
  select(pick: s.Pick | null, dragging = false): void {
    [this.pick, this.focus] = [pick, []];
    if (this.isQueue) this.focus = [...this.rows.subarray(0, 1)];
    const ownOrder = !pick || this.isQueue || pick.kind === "similar" || pick.kind === "diverse";
    if (!ownOrder && !dragging && this.rows.length > 2) this.rank(pick).catch(notices.fail);
  }

  private async rank(pick: s.Pick): Promise<void> {
    await this.labels.settled();
    const request = { params: this.params, body: this.describe(pick), ...BYTES };
    const rows = new Uint32Array(
      await data(api.POST("/api/branches/{branch_id}/ranking", request)),
    );
    if (pick === this.pick && !this.focus.length) this.ranking = { pick, rows };
  }

  /** Single out a patch that was clicked on the plot or the map. */
  point(row: number | null): void {
    if (row !== null && this.selected?.[row]) this.focus = [row];
    else this.select(row === null ? null : { kind: "picked", rows: [row] });
  }

  /** Give an answer to the visible patches of a pick. */
  give(answer: s.Answer, pick: s.Pick): void {
    const marks = this.marks(pick);
    const expected = s.answered(
      this.labels.now,
      s.ordered(marks, this.mixed),
      answer,
      this.suggested,
    );
    this.labels.give(s.describe(pick, this.filter, this.guide.advice, marks), answer, expected);
    this.trail = [];
  }

  /** Give an answer to the singled-out patches or, with none, to the selection. */
  answer(answer: s.Answer): void {
    if (!this.target || !this.targetCount) return notices.say(t("label.nothing"));
    const { pick, focus, rows, trail } = this;
    this.give(answer, this.target);
    if (!focus.length || (!this.isQueue && this.focused.length)) return;
    this.trail = [...trail, { pick, focus }];
    this.moveOn(rows);
  }

  /** Take the guide's word: what a likely mistake looks like, or else the open suggestions. */
  accept(): void {
    const { pick, focused, target } = this;
    if (pick?.kind === "mistakes" && focused.length === 1) {
      this.answer(pick.likely![pick.rows.indexOf(focused[0])]);
    } else if (
      !this.isBlind &&
      target &&
      this.marks(target).some((marked, row) => marked && this.suggested[row])
    ) {
      this.answer("accept");
    } else notices.say(t("guide.nothingOpen"));
  }

  /** Mark the next of some rows, so that the next key never falls on the whole selection. */
  moveOn(rows: Uint32Array): void {
    const rest = rows.subarray(rows.indexOf(this.focus.at(-1)!) + 1);
    const following = rest.find((row) => (this.selected ?? this.visible)[row] > 0);
    if (following !== undefined) this.focus = [following];
    else if (this.isQueue) this.guide.finishQueue().catch(notices.fail);
  }

  /** After a slip, the patch that it was made on is marked again. */
  undo(): Promise<void> {
    const left = this.trail.pop();
    if (left) [this.pick, this.focus] = [left.pick, left.focus];
    return this.labels.step("undo");
  }

  toggle(what: "classes" | "sources" | "origins", value: number): void {
    const hidden = this.filter[what];
    const changed = hidden.includes(value) ? hidden.filter((v) => v !== value) : [...hidden, value];
    this.filter = { ...this.filter, [what]: changed };
  }

  async findSimilar(count = 100, examples?: Schema["Selection"]): Promise<void> {
    if (!examples && !this.targetCount) return notices.say(t("label.nothing"));
    const rows = this.target && s.ordered(this.marks(this.target), this.mixed).subarray(0, 2000);
    this.examples = examples ??= { rows: [...rows!] };
    await this.labels.settled();
    const request = {
      params: this.params,
      body: { examples, count, selection: this.describe(null) },
    };
    this.select({
      kind: "similar",
      rows: await data(api.POST("/api/branches/{branch_id}/similar", request)),
    });
  }

  async pickDiverse(count: number): Promise<void> {
    await this.labels.settled();
    const selection = this.describe(this.pick);
    const request = { params: this.params, body: { count, selection } };
    this.select({
      kind: "diverse",
      rows: await data(api.POST("/api/branches/{branch_id}/diverse", request)),
    });
  }

  async compareWith(id: number): Promise<void> {
    const params = { path: { ...this.params.path, predictions_id: id } };
    const route = "/api/branches/{branch_id}/predictions/{predictions_id}";
    this.model = { id, classes: new Uint16Array(await data(api.GET(route, { params, ...BYTES }))) };
  }
}
