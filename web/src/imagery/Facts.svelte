<!-- What was understood of the chosen entry, and what can be made of it. -->
<script lang="ts">
  import Blend from "@lucide/svelte/icons/blend";
  import ChartScatter from "@lucide/svelte/icons/chart-scatter";
  import Sliders from "@lucide/svelte/icons/sliders-horizontal";
  import Trash from "@lucide/svelte/icons/trash-2";
  import Action from "../components/Action.svelte";
  import { day, figure } from "../lib/charts";
  import { t, type Message } from "../lib/messages";
  import type { Viewer } from "../state/viewer.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  const { entry, facts } = $derived(viewer);
  const MOST_BANDS = 40;

  const rows = $derived.by((): [Message, string][] => {
    if (!facts) return [];
    const dated = facts.scenes.filter(({ time }) => time);
    const days = dated
      .flatMap(({ time, span }) => span ?? time!)
      .sort()
      .map(day);
    const span = { count: dated.length, first: days[0], last: days.at(-1)! };
    const dates = dated.length > 1 ? "facts.series" : days.length > 1 ? "facts.span" : "facts.day";
    const clouds = facts.masked
      ? "facts.masked"
      : entry?.kind === "composite"
        ? "facts.composited"
        : "facts.unmasked";
    const { width, height } = facts;
    return [
      ["facts.sensor", facts.sensor ?? t("unknown")],
      ["facts.values", facts.quantity ?? t("facts.stored")],
      ["facts.dates", days.length ? t(dates, span) : t("unknown")],
      ["facts.clouds", t(clouds)],
      ["facts.grid", t("facts.size", { width, height, metres: figure(facts.pixel_metres) })],
      ["facts.crs", facts.crs ?? t("facts.ownCrs")],
    ];
  });
</script>

{#if entry}
  <section aria-label={t("facts.title")}>
    <div class="row tight">
      <h2>{t("facts.title")}</h2>
      <Action name="reading" icon={Sliders} />
      <Action name="removeEntry" icon={Trash} />
    </div>
    <div class="stack body">
      {#if facts}
        <dl>
          {#each rows as [name, value] (name)}
            <dt class="muted">{t(name)}</dt>
            <dd>{value}</dd>
          {/each}
        </dl>
        <ul class="bands" aria-label={t("reading.bands")}>
          {#each facts.bands.slice(0, MOST_BANDS) as { name, wavelength } (name)}
            <li title={wavelength ? t("place.nm", { nm: Math.round(wavelength) }) : undefined}>
              {name}
            </li>
          {/each}
          {#if facts.bands.length > MOST_BANDS}
            <li>{t("facts.more", { count: facts.bands.length - MOST_BANDS })}</li>
          {/if}
        </ul>
        <Action name="cut" icon={ChartScatter} text={t("action.cut")} class="primary" />
        {#if facts.scenes.length > 1}
          <Action name="composite" icon={Blend} text={t("action.composite")} />
        {/if}
        {#each facts.notes as note, place (place)}<p class="muted note">{note}</p>{/each}
      {/if}
      {#if entry.kind === "files"}
        <p class="muted">
          {t("facts.from", { count: entry.paths.length, path: entry.paths[0] })}
        </p>
      {/if}
    </div>
  </section>
{/if}

<style>
  .body {
    padding: 4px 6px 0;
    overflow-wrap: anywhere;
  }
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 5px 12px;
    align-items: baseline;
  }
  dd {
    white-space: pre-line;
  }
  dd::first-letter {
    text-transform: uppercase;
  }
  .bands {
    display: flex;
    flex-wrap: wrap;
    gap: 4px;
    margin-bottom: 4px;
  }
  li {
    padding: 1px 7px;
    border-radius: 5px;
    background: var(--raised);
    font-size: var(--small);
  }
  .note {
    padding-left: 9px;
    border-left: 2px solid var(--hover);
  }
</style>
