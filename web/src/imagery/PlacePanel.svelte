<script lang="ts">
  import Click from "@lucide/svelte/icons/mouse-pointer-click";
  import X from "@lucide/svelte/icons/x";
  import Action from "../components/Action.svelte";
  import { figure } from "../lib/charts";
  import { t } from "../lib/messages";
  import type { Viewer } from "../state/viewer.svelte";
  import Chips from "./Chips.svelte";
  import PlaceSeries from "./PlaceSeries.svelte";
  import Spectrum from "./Spectrum.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  const { place, profile, facts } = $derived(viewer);
  const degrees = (value: number, [plus, minus]: string) =>
    `${Math.abs(value).toFixed(5)}° ${value < 0 ? minus : plus}`;

  /** What the pixel holds at the date shown: its indices or, with none, its few bands. */
  const values = $derived.by(() => {
    const row = profile?.scenes.indexOf(viewer.scene) ?? -1;
    if (row < 0 || !facts) return [];
    const all = { ...profile!.indices, ...profile!.bands };
    const names = facts.indices.length ? facts.indices : Object.keys(all).slice(0, 12);
    return names.map((name) => ({ name: viewer.titleOf(name), value: all[name][row] }));
  });
</script>

<section class="place" aria-label={t("place.title")}>
  {#if place && !viewer.problem}
    <header class="row">
      <h2 class="grow clip number">
        {degrees(place[1], t("place.northSouth"))}, {degrees(place[0], t("place.eastWest"))}
      </h2>
      <Action name="leave" icon={X} />
    </header>
    <div class="stack body">
      {#if !profile || !facts}
        <p class="muted">{t("loading")}</p>
      {:else if profile.scenes.length}
        <Chips {viewer} {profile} />
        <PlaceSeries {viewer} {profile} />
        {#if facts.bands.length > 1}<Spectrum {viewer} {profile} />{/if}
        <dl>
          {#each values as { name, value } (name)}
            <div>
              <dt class="muted clip">{name}</dt>
              <dd class="number">{value === null ? "–" : figure(value)}</dd>
            </div>
          {/each}
        </dl>
      {:else}
        <p class="muted">{t("place.outside")}</p>
      {/if}
    </div>
  {:else if facts}
    <div class="stack empty muted">
      <Click size={28} strokeWidth={1.4} class="wide-only" />
      <p>{t("place.hint")}</p>
    </div>
  {/if}
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
    grid-area: place;
    min-height: 0;
    background: var(--panel);
  }
  header {
    padding: 8px 8px 4px 12px;
  }
  .body {
    gap: 18px;
    padding: 0 12px 14px;
    overflow: hidden auto;
  }
  dl {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(68px, 1fr));
    gap: 8px;
  }
  .empty {
    align-items: center;
    margin: auto;
    padding: 8px 12px;
    text-align: center;
  }
  @media (min-width: 901px) {
    .empty {
      max-width: 250px;
    }
  }
  @media (max-width: 900px) {
    header {
      padding-block: 0;
    }
  }
</style>
