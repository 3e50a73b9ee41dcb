<script lang="ts">
  import Funnel from "@lucide/svelte/icons/funnel";
  import Popover from "../components/Popover.svelte";
  import { number, percent, t } from "../lib/messages";
  import { NO_FILTER, ORIGINS, tally } from "../lib/selection";
  import type { Explorer } from "../state/explorer.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const filter = $derived(explorer.filter);
  const hidden = $derived(tally(explorer.visible)[0]);
  const origins = $derived(tally(explorer.labels.now.origins));
  const sources = $derived(tally(explorer.sources));

  function bound(end: number, value: number) {
    explorer.filter = {
      ...filter,
      confidence: filter.confidence.with(end, value) as [number, number],
    };
  }
</script>

{#snippet choice(what: "origins" | "sources", id: number, name: string, count: number)}
  {#if count || filter[what].includes(id)}
    <label class="row">
      <input
        type="checkbox"
        checked={!filter[what].includes(id)}
        onchange={() => explorer.toggle(what, id)}
      />
      <span class="grow clip">{name}</span><span class="muted number">{number(count)}</span>
    </label>
  {/if}
{/snippet}

<Popover icon={Funnel} title={t("filter.title")} active={hidden > 0}>
  <h3>{t("colour.origin")}</h3>
  {#each ORIGINS as name, id (name)}{@render choice(
      "origins",
      id,
      t(`origin.${name}`),
      origins[id],
    )}{/each}
  <h3>{t("colour.source")}</h3>
  {#each explorer.dataset.sources as { id, name } (id)}{@render choice(
      "sources",
      id,
      name,
      sources[id],
    )}{/each}
  <h3>{t("colour.confidence")}</h3>
  {#each explorer.guide.on ? (["filter.least", "filter.most"] as const) : [] as name, end (name)}
    <label class="row">
      <span class="end">{t(name, { percent: percent(filter.confidence[end] / 100) })}</span>
      <input
        class="grow"
        type="range"
        min="0"
        max="100"
        bind:value={() => filter.confidence[end], (value) => bound(end, value)}
      />
    </label>
  {:else}
    <p class="muted">{t("filter.needsGuide")}</p>
  {/each}
  <p class="muted">{t("filter.hidden", { count: hidden })}</p>
  <button disabled={filter === NO_FILTER} onclick={() => (explorer.filter = NO_FILTER)}>
    {t("filter.reset")}
  </button>
</Popover>

<style>
  .end {
    width: 92px;
  }
</style>
