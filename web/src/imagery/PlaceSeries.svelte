<!-- An index through time, and below it what the other entries hold there, on the same axis. -->
<script lang="ts">
  import { day, figure, timeAxis, twoYears, valueAxis, when, type Dot } from "../lib/charts";
  import { t } from "../lib/messages";
  import type { Profile, Viewer } from "../state/viewer.svelte";
  import Chart from "./Chart.svelte";

  let { viewer, profile }: { viewer: Viewer; profile: Profile } = $props();
  const timesOf = (own: Profile) => own.times.flatMap((time) => (time ? Date.parse(time) : []));
  const measures = (own: Profile) => ({ ...own.indices, ...own.bands });

  const now = $derived(Date.parse(viewer.scenes[viewer.scene]?.time ?? "") || undefined);
  const isSeries = $derived(timesOf(profile).length > 1);
  const whole = $derived.by(() => {
    const times = (isSeries ? [profile] : viewer.others.map((other) => other.profile)).flatMap(
      timesOf,
    );
    return [Math.min(...times), Math.max(...times)] as const;
  });
  const short = $derived(twoYears(...whole, now ?? whole[1]));
  const x = $derived(timeAxis(...(viewer.long ? whole : short)));

  function dotsOf(own: Profile, name: string): Dot[] {
    return (measures(own)[name] ?? []).flatMap((y, row) => {
      const [time, cloudy, scene] = [own.times[row], own.cloudy[row], own.scenes[row]];
      const at = Date.parse(time ?? "");
      if (y === null || !(at >= x.low && at <= x.high)) return [];
      const title = t(cloudy ? "place.cloudyDot" : "place.dot", {
        date: own === profile ? when(viewer.scenes[scene]) : day(time!),
        value: figure(y),
      });
      return { x: at, y, title, cloudy, scene, current: own === profile && scene === viewer.scene };
    });
  }
  // Without zero, a steady place would look as if it had changed much.
  const axisOf = (dots: Dot[], most: number) => valueAxis([0, ...dots.map((dot) => dot.y)], most);
  const dots = $derived(dotsOf(profile, viewer.index));
</script>

{#if isSeries || viewer.others.length}
  <div>
    <div class="row tight">
      <h3 class="grow">{t("place.series")}</h3>
      {#if short[1] - short[0] < whole[1] - whole[0]}
        {#each [false, true] as long (long)}
          <button
            class="quiet"
            title="{t('action.span')} (L)"
            aria-pressed={viewer.long === long}
            onclick={() => (viewer.long = long)}
          >
            {t(long ? "place.long" : "place.short")}
          </button>
        {/each}
      {/if}
      <select
        aria-label={t("place.index")}
        title="{t('action.index')} (N)"
        bind:value={() => viewer.index, (name) => (viewer.chosenIndex = name)}
      >
        {#each viewer.measures as name (name)}
          <option value={name}>
            {viewer.titleOf(name)}
          </option>
        {/each}
      </select>
    </div>
    {#if isSeries}
      <Chart
        label={t("place.series")}
        {x}
        y={axisOf(dots, 5)}
        {dots}
        {now}
        height={160}
        choose={(scene) => (viewer.scene = scene)}
      />
      {#if dots.some((dot) => dot.cloudy)}
        <p class="row muted key">
          <i class="clear"></i>{t("place.clear")}<i></i>{t("place.cloudy")}
        </p>
      {/if}
    {/if}
  </div>
  {#each viewer.others as { entry, profile: own } (entry.id)}
    {const name = $derived(
      viewer.index in measures(own) ? viewer.index : Object.keys(own.bands)[0],
    )}
    {const dots = $derived(dotsOf(own, name))}
    <div>
      <div class="row">
        <h3 class="grow clip">{entry.name}</h3>
        {#if name !== entry.name}<span class="muted">{viewer.titleOf(name)}</span>{/if}
      </div>
      {#if dots.length}
        <Chart label={entry.name} {x} y={axisOf(dots, 2)} {dots} {now} height={90} plain />
      {:else}
        <p class="muted">{t("place.otherDates")}</p>
      {/if}
    </div>
  {/each}
{/if}

<style>
  select {
    max-width: 110px;
    margin-left: 4px;
  }
  .key {
    gap: 5px;
    justify-content: end;
    padding: 4px 10px 0;
  }
  i {
    width: 7px;
    height: 7px;
    margin-left: 8px;
    border: 1px solid;
    border-radius: 50%;
  }
  .clear {
    background: currentColor;
    color: var(--accent);
  }
</style>
