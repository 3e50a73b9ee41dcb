<script lang="ts">
  import ArrowUp from "@lucide/svelte/icons/navigation-2";
  import Maximize from "@lucide/svelte/icons/maximize";
  import Palette from "@lucide/svelte/icons/palette";
  import ZoomIn from "@lucide/svelte/icons/zoom-in";
  import ZoomOut from "@lucide/svelte/icons/zoom-out";
  import Action from "../components/Action.svelte";
  import Popover from "../components/Popover.svelte";
  import { t } from "../lib/messages";
  import type { Viewer } from "../state/viewer.svelte";
  import RampKey from "./RampKey.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  const bands = $derived(viewer.facts?.bands ?? []);
  const capital = (text: string) => text[0].toUpperCase() + text.slice(1);
</script>

<div class="row bar">
  <div class="row tight floating">
    <Action name="mapFit" icon={Maximize} />
    <Action name="mapCloser" icon={ZoomIn} class="quiet wide-only" />
    <Action name="mapFarther" icon={ZoomOut} class="quiet wide-only" />
    <span class="row tight north muted" role="img" aria-label={t("map.north")}>
      <ArrowUp size={13} fill="currentColor" />{t("map.n")}
    </span>
  </div>
  <div class="row tight floating">
    {#if new Set(viewer.bands).size === 1}<RampKey {viewer} band={viewer.bands[0]} />{/if}
    {#if bands.length > 1}
      <select
        aria-label={t("bands.combination")}
        title="{t('action.combination')} (B)"
        bind:value={
          () => viewer.combination, (place) => (viewer.chosenBands = viewer.combinations[place][1])
        }
      >
        {#each viewer.combinations as [name], place (name)}
          <option value={place}>{capital(name)}</option>
        {/each}
        {#if viewer.combination < 0}<option value={-1}>
            {[...new Set(viewer.bands)].join(", ")}
          </option>{/if}
      </select>
      <Popover icon={Palette} title={t("bands.title")} active={viewer.combination < 0}>
        {#each ["red", "green", "blue"] as const as channel, place (channel)}
          <label class="row">
            <span class="grow">{t(`bands.${channel}`)}</span>
            <select
              style:width="60%"
              bind:value={
                () => viewer.bands[place],
                (band) => (viewer.chosenBands = viewer.bands.with(place, band))
              }
            >
              {#each bands as { name } (name)}<option value={name}>{name}</option>{/each}
            </select>
          </label>
        {/each}
      </Popover>
    {/if}
  </div>
</div>

<style>
  .bar {
    position: absolute;
    inset: 10px 10px auto;
    flex-wrap: wrap;
    justify-content: space-between;
    pointer-events: none;
  }
  .floating {
    min-height: 40px;
    pointer-events: auto;
  }
  .north {
    padding: 0 8px;
    border-left: 1px solid var(--line);
    font-weight: 600;
  }
</style>
