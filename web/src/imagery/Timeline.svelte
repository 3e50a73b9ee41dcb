<!-- The dates, as a list and as a slider over bars of cloud cover. -->
<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import Cloud from "@lucide/svelte/icons/cloud";
  import Action from "../components/Action.svelte";
  import type { Schema } from "../lib/api";
  import { when } from "../lib/charts";
  import { percent, t } from "../lib/messages";
  import type { Viewer } from "../state/viewer.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  const { scenes, scene } = $derived(viewer);
  const last = $derived(scenes.length - 1);
  let width = $state(0);
  const cover = (cloud: number) => percent(Math.round(cloud) / 100);
  const nameOf = (facts: Schema["SceneFacts"]) =>
    facts.cloud === null
      ? when(facts)
      : t("dates.cloudy", { date: when(facts), percent: cover(facts.cloud) });
</script>

<div class={["row tight floating", { single: !last }]}>
  {#if last}
    <Action name="earlierDate" icon={ChevronLeft} disabled={!scene} />
    <span class={["date number", { spans: scenes.some(({ span }) => span) }]}>
      <span aria-hidden="true">{when(scenes[scene])}</span>
      <select aria-label={t("dates.list")} bind:value={viewer.scene}>
        {#each scenes as facts, place (place)}<option value={place}>{nameOf(facts)}</option>{/each}
      </select>
    </span>
    <Action name="laterDate" icon={ChevronRight} disabled={scene === last} />
    <span class="grow track" bind:clientWidth={width}>
      <svg viewBox="0 0 {last} 1" preserveAspectRatio="none" aria-hidden="true">
        {#each scenes as { cloud }, place (place)}
          {const reach = $derived(0.14 + (cloud ?? 0) / 280)}
          <line
            class={{ shown: place === scene }}
            x1={place}
            x2={place}
            y1={0.5 - reach}
            y2={0.5 + reach}
            stroke-width={4 * last > width ? 1 : 2}
          />
        {/each}
      </svg>
      <input
        type="range"
        aria-label={t("dates.slider")}
        aria-valuetext={nameOf(scenes[scene])}
        max={last}
        bind:value={() => scene, (value) => (viewer.scene = value)}
      />
    </span>
  {:else}
    <span class="alone number">{when(scenes[0])}</span>
  {/if}
  {#if scenes.some(({ cloud }) => cloud !== null)}
    {const cloud = $derived(scenes[scene].cloud)}
    <output class="row muted number" title={t("dates.cover")}>
      <Cloud size={14} />{cloud === null ? "–" : cover(cloud)}
    </output>
  {/if}
</div>

<style>
  div {
    position: absolute;
    inset: auto 10px 14px;
    max-width: 760px;
    min-height: 40px;
    margin: auto;
  }
  .single {
    width: fit-content;
  }
  .alone {
    padding: 0 10px;
  }
  .date {
    position: relative;
    flex: none;
    min-width: 104px;
    padding: 6px 8px;
    border-radius: var(--radius);
    background: var(--raised);
    text-align: center;
  }
  .spans {
    min-width: 164px;
  }
  .date:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
  /* The list tells each date's clouds too, for which the closed box has no room. */
  select {
    position: absolute;
    inset: 0;
    width: 100%;
    opacity: 0;
    cursor: pointer;
  }
  .track {
    position: relative;
    height: 26px;
    margin: 0 8px 0 4px;
  }
  .track svg {
    position: absolute;
    inset: 2px 6.5px;
    width: calc(100% - 13px);
    height: 22px;
    overflow: visible;
  }
  line {
    stroke: #5b6470;
    vector-effect: non-scaling-stroke;
  }
  .shown {
    stroke: var(--accent);
  }
  .track input {
    position: relative;
    width: 100%;
    height: 100%;
    background: linear-gradient(#3a414b, #3a414b) center / calc(100% - 13px) 1px no-repeat;
  }
  .track input::-webkit-slider-thumb {
    background: var(--accent);
  }
  output {
    flex: none;
    gap: 4px;
    min-width: 56px;
    padding-right: 4px;
  }
</style>
