<!-- The explorer's screen. On a phone, tabs choose what lies above the gallery. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { writeAddress } from "../lib/address";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";
  import Branches from "./Branches.svelte";
  import Classes from "./Classes.svelte";
  import Gallery from "./Gallery.svelte";
  import GuidePanel from "./GuidePanel.svelte";
  import LayoutBar from "./LayoutBar.svelte";
  import Plot from "./Plot.svelte";
  import PlotTools from "./PlotTools.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const placed = $derived(explorer.dataset.placed);
  const tabs = $derived(
    (["plot", "map", "menu"] as const).filter((tab) => tab !== "map" || placed),
  );
  let tab = $state("plot");

  $effect(() => {
    if (explorer.labels.view) untrack(() => explorer.guide.update().catch(notices.fail));
  });

  $effect(() => {
    if (explorer.labels.outgrown)
      untrack(() => app.open({ branch: explorer.id }).catch(notices.fail));
  });

  $effect(() => {
    const address = explorer.address;
    const timer = setTimeout(() => app.loading || writeAddress(address), 120);
    return () => clearTimeout(timer);
  });

  /** Another window, or the command line, may have changed the project. */
  function catchUp() {
    if (!explorer.labels.pending)
      Promise.all([project.load(), explorer.labels.load()]).catch(notices.fail);
  }
</script>

<svelte:window onfocus={catchUp} />

<main class={{ placed }} data-tab={tab} inert={app.loading}>
  <nav class="row narrow-only">
    {#each tabs as name (name)}
      <button class="quiet grow" aria-pressed={tab === name} onclick={() => (tab = name)}>
        {t(`tab.${name}`)}
      </button>
    {/each}
  </nav>
  <aside>
    <Branches {explorer} />
    <Classes {explorer} />
    <GuidePanel {explorer} />
  </aside>
  <section class="plot" aria-label={t("tab.plot")}>
    <Plot {explorer} />
    <PlotTools {explorer} />
    <LayoutBar {explorer} />
  </section>
  {#if placed}
    <section class="map" aria-label={t("tab.map")}>
      {#await import("./PatchMap.svelte") then { default: PatchMap }}<PatchMap {explorer} />{/await}
    </section>
  {/if}
  <Gallery {explorer} />
  <div class="row keys narrow-only">
    {#each project.classes as { id, name } (id)}
      <button disabled={!explorer.targetCount} onclick={() => explorer.answer(id)}>
        <span class="swatch" style:background={project.classColour(id)}></span>{name}
      </button>
    {/each}
  </div>
</main>

<style>
  main {
    display: grid;
    flex: 1;
    grid-template: "side plot gallery" minmax(0, 1fr) / 268px minmax(0, 1fr) max(330px, 33%);
    gap: 1px;
    min-height: 0;
    background: var(--line);
  }
  main.placed {
    grid-template-areas: "side plot map" "side plot gallery";
    grid-template-rows: 38% minmax(0, 1fr);
  }
  aside {
    grid-area: side;
    overflow: hidden auto;
    background: var(--panel);
  }
  aside > :global(section) {
    padding: 8px 8px 12px;
    border-bottom: 1px solid var(--line);
  }
  aside > :global(section:last-child) {
    border: 0;
  }
  aside :global(h2) {
    flex: 1;
    padding: 6px;
  }
  section {
    position: relative;
    overflow: hidden;
    background: var(--canvas);
  }
  .plot {
    grid-area: plot;
    container-type: inline-size;
  }
  .map {
    grid-area: map;
  }
  nav,
  .keys {
    padding: 4px 8px;
    overflow-x: auto;
    background: var(--panel);
  }
  nav button {
    flex: 1;
  }
  @media (max-width: 900px) {
    main,
    main.placed {
      grid-template: "tabs" auto "top" 46% "gallery" minmax(0, 1fr) "keys" auto / minmax(0, 1fr);
    }
    aside,
    .plot,
    .map {
      grid-area: top;
      visibility: hidden;
    }
    [data-tab="menu"] aside,
    [data-tab="plot"] .plot,
    [data-tab="map"] .map {
      visibility: visible;
    }
  }
</style>
