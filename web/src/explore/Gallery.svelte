<script lang="ts">
  import Palette from "@lucide/svelte/icons/palette";
  import ScanSearch from "@lucide/svelte/icons/scan-search";
  import Shapes from "@lucide/svelte/icons/shapes";
  import Users from "@lucide/svelte/icons/users";
  import X from "@lucide/svelte/icons/x";
  import Action from "../components/Action.svelte";
  import Popover from "../components/Popover.svelte";
  import { t } from "../lib/messages";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";
  import GalleryGrid from "./GalleryGrid.svelte";
  import PatchFacts from "./PatchFacts.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  let size = $state(Number(localStorage.size ?? 72));
  let padding = $state(Number(localStorage.padding ?? 4));
  $effect(() => void Object.assign(localStorage, { size, padding }));

  const { pick, rows, dataset } = $derived(explorer);
  const count = $derived(rows.length);
  const title = $derived.by(() => {
    if (!pick) return t("gallery.everything", { count });
    if (!("rows" in pick) || pick.kind === "picked") return t("gallery.selected", { count });
    return t(`gallery.${pick.kind}`, { count });
  });
  const hint = $derived.by(() => {
    if (explorer.isQueue) return t(pick?.kind === "mistakes" ? "hint.mistakes" : "hint.queue");
    if (explorer.focus.length) return t("hint.focus", { count: explorer.focused.length });
    if (!pick) return t("hint.start");
    return t(explorer.isRanked ? "hint.ranked" : "hint.selection", { count });
  });
</script>

<section aria-label={t("gallery.label")}>
  <header>
    <div class="row tight">
      <h2 class="grow clip number">{title}</h2>
      {#if !explorer.isBlind}
        <Action name="similar" icon={ScanSearch} disabled={!explorer.targetCount} />
        <Action name="diverse" icon={Shapes} />
        <Action name="campaign" icon={Users} />
      {/if}
      <Action name="none" icon={X} disabled={!pick && !explorer.focus.length} />
    </div>
    <p class="muted clip wide-only" title={hint}>{hint}</p>
    {#if pick?.kind === "similar" && explorer.examples}
      <label class="row muted">
        {t("gallery.howMany")}
        <input
          class="grow"
          type="range"
          min="10"
          max="1000"
          step="10"
          value={count}
          onchange={({ currentTarget }) =>
            explorer
              .findSimilar(currentTarget.valueAsNumber, explorer.examples!)
              .catch(notices.fail)}
        />
      </label>
    {/if}
  </header>
  <GalleryGrid {explorer} size={explorer.isQueue ? Math.max(size, 100) : size} {padding} />
  {#if explorer.focused.length === 1}<PatchFacts {explorer} row={explorer.focused[0]} />{/if}
  <footer class="row muted">
    <label class="row grow">
      {t("gallery.size")}<input class="grow" type="range" min="32" max="256" bind:value={size} />
    </label>
    <label class="row grow">
      {t("gallery.padding")}<input class="grow" type="range" max="24" bind:value={padding} />
    </label>
    {#if dataset.bands.length > 1}
      <Popover icon={Palette} title={t("bands.title")} active={Boolean(explorer.chosenBands)}>
        {#each ["red", "green", "blue"] as const as channel, place (channel)}
          <label class="row">
            <span class="grow">{t(`bands.${channel}`)}</span>
            <select
              style:width="60%"
              bind:value={
                () => explorer.bands[place],
                (band) => (explorer.chosenBands = explorer.bands.with(place, band))
              }
            >
              {#each dataset.bands as { id, name } (id)}<option value={id}>{name}</option>{/each}
            </select>
          </label>
        {/each}
        <button disabled={!explorer.chosenBands} onclick={() => (explorer.chosenBands = undefined)}>
          {t("bands.reset")}
        </button>
      </Popover>
    {/if}
  </footer>
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
    grid-area: gallery;
    min-height: 0;
    background: var(--panel);
  }
  header {
    padding: 6px 8px 8px 12px;
  }
  footer {
    gap: 16px;
    min-height: 38px;
    padding: 0 8px 0 12px;
    border-top: 1px solid var(--line);
  }
  @media (max-width: 900px) {
    header {
      padding-block: 0;
    }
  }
</style>
