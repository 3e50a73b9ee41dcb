<!-- The Imagery step. On a phone, tabs choose what lies above the place. -->
<script lang="ts">
  import { writeAddress } from "../lib/address";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";
  import type { Viewer } from "../state/viewer.svelte";
  import Entries from "./Entries.svelte";
  import Facts from "./Facts.svelte";
  import MapTools from "./MapTools.svelte";
  import PlacePanel from "./PlacePanel.svelte";
  import Timeline from "./Timeline.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  let tab = $state("map");

  $effect(() => {
    const address = viewer.address;
    if (viewer.entry && !viewer.facts && !viewer.problem) return;
    const timer = setTimeout(() => app.loading || writeAddress(address), 120);
    return () => clearTimeout(timer);
  });

  /** Another window, or the command line, may have changed the list. */
  async function catchUp() {
    await project.load();
    if (!viewer.entry) await viewer.choose();
  }
</script>

<svelte:window onfocus={() => catchUp().catch(notices.fail)} />

<main class={{ inspecting: viewer.place }} data-tab={tab} inert={app.loading}>
  <nav class="row narrow-only">
    {#each ["map", "list"] as const as name (name)}
      <button class="quiet grow" aria-pressed={tab === name} onclick={() => (tab = name)}>
        {t(`tab.${name}`)}
      </button>
    {/each}
  </nav>
  <aside>
    <Entries {viewer} />
    <Facts {viewer} />
  </aside>
  <section class="map" aria-label={t("tab.map")}>
    {#await import("./SceneMap.svelte") then { default: SceneMap }}<SceneMap {viewer} />{/await}
    {#if viewer.facts}
      <MapTools {viewer} />
      <Timeline {viewer} />
    {:else if viewer.problem}
      <p class="floating middle error" role="alert">{viewer.problem}</p>
    {:else}
      <p class="middle muted">{t("loading")}</p>
    {/if}
  </section>
  <PlacePanel {viewer} />
</main>

<style>
  main {
    display: grid;
    flex: 1;
    grid-template: "side map place" minmax(0, 1fr) / 268px minmax(0, 1fr) clamp(320px, 27%, 520px);
    gap: 1px;
    min-height: 0;
    background: var(--line);
  }
  aside {
    grid-area: side;
    overflow: hidden auto;
    background: var(--panel);
  }
  aside > :global(section) {
    padding: 8px 8px 12px;
  }
  aside > :global(section + section) {
    border-top: 1px solid var(--line);
  }
  aside :global(h2) {
    flex: 1;
    padding: 6px;
  }
  .map {
    position: relative;
    grid-area: map;
    overflow: hidden;
    background: var(--canvas);
    container-type: inline-size;
  }
  .middle {
    position: absolute;
    inset: 0;
    width: fit-content;
    max-width: min(460px, 90%);
    height: fit-content;
    margin: auto;
    padding: 14px 18px;
  }
  nav {
    padding: 4px 8px;
    background: var(--panel);
  }
  nav button {
    flex: 1;
  }
  @media (max-width: 900px) {
    main {
      grid-template: "tabs" auto "map" minmax(0, 1fr) "place" auto / minmax(0, 1fr);
    }
    .inspecting[data-tab="map"] {
      grid-template-rows: auto minmax(0, 1fr) 46%;
    }
    aside {
      grid-area: map;
    }
    [data-tab="map"] aside,
    [data-tab="list"] > :global(.place) {
      display: none;
    }
    [data-tab="list"] .map {
      visibility: hidden;
    }
  }
</style>
