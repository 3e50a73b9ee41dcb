<script lang="ts">
  import Hand from "@lucide/svelte/icons/hand";
  import Images from "@lucide/svelte/icons/images";
  import Lasso from "@lucide/svelte/icons/lasso";
  import Maximize from "@lucide/svelte/icons/maximize";
  import SquareDashed from "@lucide/svelte/icons/square-dashed";
  import Action from "../components/Action.svelte";
  import { COLOURINGS, type Colouring } from "../lib/colours";
  import { t } from "../lib/messages";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";
  import ColourKey from "./ColourKey.svelte";
  import Filters from "./Filters.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const dataset = $derived(explorer.dataset);
  const lacking = $derived({ imagery: !dataset.side, model: !dataset.predictions.length });

  async function colourBy(colouring: Colouring) {
    explorer.chosenColouring = colouring;
    if (colouring === "confidence") await explorer.guide.start();
    if (colouring === "model" && !explorer.model)
      await explorer.compareWith(dataset.predictions.at(-1)!.id);
  }
</script>

<div class="row bar">
  <div class="row tight floating">
    <Action name="box" icon={SquareDashed} pressed={explorer.tool === "box"} />
    <Action name="lasso" icon={Lasso} pressed={explorer.tool === "lasso"} />
    <Action name="pan" icon={Hand} pressed={explorer.tool === "pan"} />
    <Action name="fit" icon={Maximize} />
    {#if dataset.side}<Action name="mosaic" icon={Images} pressed={explorer.showsMosaic} />{/if}
  </div>
  <div class="row tight floating">
    <label class="row">
      <span class="muted roomy">{t("colour.label")}</span>
      <select
        aria-label={t("colour.label")}
        bind:value={() => explorer.colouring, (value) => colourBy(value).catch(notices.fail)}
      >
        {#each COLOURINGS as value (value)}
          <option {value} disabled={lacking[value as keyof typeof lacking]}>
            {t(`colour.${value}`)}
          </option>
        {/each}
      </select>
    </label>
    <Filters {explorer} />
  </div>
</div>
<ColourKey {explorer} />

<style>
  .bar {
    position: absolute;
    inset: 10px 10px auto;
    justify-content: space-between;
    pointer-events: none;
  }
  .floating {
    pointer-events: auto;
  }
  .floating:first-child {
    flex: none;
  }
  .roomy {
    padding-left: 8px;
    white-space: nowrap;
  }
  @container (max-width: 520px) {
    .roomy {
      display: none;
    }
  }
</style>
