<!-- What the plot's colours mean, where the list of classes does not say. -->
<script lang="ts">
  import * as colours from "../lib/colours";
  import { percent, t } from "../lib/messages";
  import { ORIGINS, tally } from "../lib/selection";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";

  let { explorer }: { explorer: Explorer } = $props();

  const compared = $derived.by(() => {
    const [{ classes }, predicted] = [explorer.labels.now, explorer.model?.classes];
    const wrong: number[] = [];
    let count = 0;
    predicted?.forEach((id, row) => {
      if (!id || !classes[row]) return;
      count++;
      if (id !== classes[row]) wrong.push(row);
    });
    return { count, wrong };
  });

  const entries: [string, number][] = $derived.by(() => {
    switch (explorer.colouring) {
      case "source":
        return explorer.dataset.sources
          .slice(0, 20)
          .map(({ id, name }) => [name, colours.sourceColour(id)]);
      case "origin": {
        const counts = tally(explorer.labels.now.origins);
        const all = ORIGINS.map((name, id): [string, number] => [
          t(`origin.${name}`),
          colours.originColour(id),
        ]);
        return all.filter((_, id) => counts[id]);
      }
      case "confidence":
        return [30, 50, 75, 100].map((level) => [
          percent(level / 100),
          colours.confidenceColour(level),
        ]);
      case "model":
        return [
          [t("model.right", { count: compared.count - compared.wrong.length }), colours.RIGHT],
          [t("model.wrong", { count: compared.wrong.length }), colours.WRONG],
        ];
      default:
        return [];
    }
  });
</script>

{#if entries.length && !explorer.isBlind}
  <div class="floating stack">
    {#if explorer.colouring === "model"}
      <select
        aria-label={t("colour.model")}
        bind:value={() => explorer.model?.id, (id) => explorer.compareWith(id!).catch(notices.fail)}
      >
        {#each explorer.dataset.predictions as { id, name } (id)}<option value={id}>
            {name}
          </option>{/each}
      </select>
    {/if}
    {#each entries as [name, colour], place (place)}
      <p class="row">
        <span class="swatch" style:background={colours.css(colour)}></span><span class="clip">
          {name}
        </span>
      </p>
    {/each}
    {#if explorer.colouring === "model" && compared.wrong.length}
      <button
        onclick={() => explorer.select({ kind: "wrong", rows: compared.wrong.slice(0, 200_000) })}
      >
        {t("model.select")}
      </button>
    {:else if explorer.colouring === "model" && !compared.count}
      <p class="muted">{t("model.none")}</p>
    {/if}
  </div>
{/if}

<style>
  div {
    position: absolute;
    inset: 64px 10px auto auto;
    gap: 5px;
    max-width: 200px;
    padding: 8px 10px;
    font-size: var(--small);
  }
</style>
