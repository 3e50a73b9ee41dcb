/** The Imagery step: the entry, date and bands on the map, and the place that is looked into. */
import type { Address } from "../lib/address";
import { api, ApiError, data, type Schema } from "../lib/api";
import { notices } from "./notices.svelte";
import { project } from "./project.svelte";

export type Entry = Schema["EntryView"];
export type Profile = Schema["Profile"];
export type Place = [lon: number, lat: number];

/** What the map lets keys and dialogs do. */
export interface Camera {
  zoom(steps: number): void;
  pan(right: number, down: number): void;
  fit(): void;
  centre(): Place;
  bounds(): number[];
}

/** The cloud cover, in percent, up to which a date counts as clear. */
export const CLEAR = 10;

function readProfile(entry_id: number, [lon, lat]: Place): Promise<Profile> {
  const params = { path: { entry_id }, query: { lon, lat } };
  return data(api.GET("/api/imagery/{entry_id}/profile", { params }));
}

export class Viewer {
  id = $state<number>();
  facts = $state.raw<Schema["Facts"] | null>(null);
  /** Why the entry cannot be shown. */
  problem = $state("");
  scene = $state(0);
  chosenBands = $state.raw<string[]>();
  chosenIndex = $state<string>();
  long = $state(false);
  place = $state.raw<Place>();
  profile = $state.raw<Profile | null>(null);
  others = $state.raw<{ entry: Entry; profile: Profile }[]>([]);
  /** The map's centre, in its own metres, and zoom. */
  view = $state.raw<number[]>();
  camera: Camera | null = null;

  entries = $derived(project.view!.imagery);
  entry = $derived(this.entries.find(({ id }) => id === this.id));
  scenes = $derived(this.facts?.scenes ?? []);
  combinations = $derived(Object.entries(this.facts?.combinations ?? {}));
  bands = $derived.by(() => {
    const known = (band: string) => this.facts?.bands.some(({ name }) => name === band);
    return this.chosenBands?.length === 3 && this.chosenBands.every(known)
      ? this.chosenBands
      : (this.combinations[0]?.[1] ?? []);
  });
  /** The place of the shown bands among the combinations, or -1. */
  combination = $derived(this.combinations.findIndex(([, own]) => `${own}` === `${this.bands}`));
  /** What a series can show: the indices, and then the bands. */
  measures = $derived([
    ...new Set([...(this.facts?.indices ?? []), ...(this.facts?.bands.map((b) => b.name) ?? [])]),
  ]);
  index = $derived(
    [this.chosenIndex, "ndvi"].find((name) => this.measures.includes(name!)) ?? this.measures[0],
  );
  /** The middle of the place's pixel, so that every click in it finds the same chips. */
  centre = $derived.by(() => {
    const [first, , opposite] = this.profile?.outline ?? [];
    if (!first || Math.abs(first[0] - opposite[0]) > 180) return this.place;
    return first.map((value, axis) => (value + opposite[axis]) / 2) as Place;
  });
  address: Address = $derived({
    step: "imagery",
    entry: this.id,
    scene: this.scenes.length > 1 ? this.scene : undefined,
    shown: this.chosenBands,
    place: this.place,
    index: this.chosenIndex,
    long: this.long || undefined,
    view: this.view,
  });

  private openings = 0;
  private readings = 0;

  /** Start to show an address; a long series, or a remote one, takes a while. */
  go({ entry, scene, shown, place, index, long, view }: Address): this {
    const numbers = (list: unknown, count: number) =>
      Array.isArray(list) && list.length === count && list.every(Number.isFinite);
    [this.chosenBands, this.chosenIndex, this.long] = [shown, index, Boolean(long)];
    this.place = numbers(place, 2) ? place : undefined;
    this.view = numbers(view, 3) ? view : undefined;
    this.choose(this.entries.some(({ id }) => id === entry) ? entry : undefined, scene);
    return this;
  }

  /** Show an entry, by default the newest, at its latest clear date. */
  async choose(id = this.entries.at(-1)?.id, scene?: number): Promise<void> {
    const opening = ++this.openings;
    this.readings++;
    [this.id, this.facts, this.problem, this.profile, this.others] = [id, null, "", null, []];
    if (id === undefined) return;
    try {
      const params = { path: { entry_id: id } };
      const facts = await data(api.GET("/api/imagery/{entry_id}", { params }));
      if (opening !== this.openings) return;
      const covers = facts.scenes.map(({ cloud }) => Math.max(cloud ?? 0, 1));
      this.scene = facts.scenes[scene ?? -1] ? scene! : covers.lastIndexOf(Math.min(...covers));
      this.facts = facts;
      await this.inspect(this.place, true);
    } catch (error) {
      if (!(error instanceof ApiError)) notices.fail(error);
      else if (opening === this.openings) this.problem = error.message;
    }
  }

  async stepEntry(step: number): Promise<void> {
    const next = this.entries[this.entries.indexOf(this.entry!) + step];
    if (next) await this.choose(next.id);
  }

  stepScene(step: number, clearOnly = false): void {
    for (let next = this.scene + step; this.scenes[next]; next += step)
      if (!clearOnly || (this.scenes[next].cloud ?? 0) <= CLEAR) return void (this.scene = next);
  }

  nextCombination(): void {
    this.chosenBands = this.combinations[(this.combination + 1) % this.combinations.length]?.[1];
  }

  titleOf(measure: string): string {
    return this.facts?.indices.includes(measure) ? measure.toUpperCase() : measure;
  }

  nextIndex(): void {
    const next = (this.measures.indexOf(this.index) + 1) % this.measures.length;
    this.chosenIndex = this.measures[next];
  }

  /** Look into a place, or none. One that is `carried` over is dropped if it lies outside. */
  async inspect(place?: Place, carried = false): Promise<void> {
    const reading = ++this.readings;
    this.place = this.facts ? place : undefined;
    if (!place || !this.facts) return void ([this.profile, this.others] = [null, []]);
    try {
      const profile = await readProfile(this.id!, place);
      if (reading !== this.readings) return;
      if (carried && !profile.outline.length) return this.inspect();
      [this.profile, this.others] = [profile, []];
    } catch (error) {
      if (reading === this.readings) this.inspect();
      return notices.fail(error);
    }
    for (const entry of this.entries.filter(({ id }) => id !== this.id)) {
      // An entry that cannot be read says so when it is chosen.
      const profile = await readProfile(entry.id, place).catch(() => null);
      if (reading !== this.readings) return;
      if (profile && profile.times.filter(Boolean).length > 1)
        this.others = [...this.others, { entry, profile }];
    }
  }

  /** The address of one of a scene's pictures. */
  picture(scene: number, name: string, more: Record<string, number> = {}): string {
    const query = new URLSearchParams([
      ...this.bands.map((band) => ["bands", band]),
      ...Object.entries({ ...more, v: this.facts?.revision }).map(([k, value]) => [k, `${value}`]),
    ]);
    return `/api/imagery/${this.id}/scenes/${scene}/${name}.png?${query}`;
  }
}
