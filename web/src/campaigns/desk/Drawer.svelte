<!-- Below the views: curves, background notes and examples, as far as they are unlocked. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import Curves from "./Curves.svelte";
  import Gallery from "./Gallery.svelte";
  import { readShelf, type Briefing, type Spread } from "./loading";
  import type { Layout, Pane, Sitting } from "./sitting.svelte";

  interface Props {
    briefing: Briefing;
    /** The last that was loaded, so that the drawer keeps its size between tasks. */
    spread?: Spread;
    sitting?: Sitting;
    layout: Layout;
    panes: Pane[];
    title: string;
    wide: boolean;
  }
  const { briefing, spread, sitting, layout, panes, title, wide }: Props = $props();
  type Tab = "curves" | "background" | "examples" | "rule";
  let shelf = $state.raw<Schema["Shelf"]>();
  let wish = $state<Tab | null>();
  let problem = $state("");

  const version = $derived(spread && [briefing.id, briefing.revision, spread.materials].join());
  $effect(() => {
    const asked = version;
    if (!asked) return;
    readShelf(parseInt(asked)).then(
      (read) => asked === version && ([shelf, problem] = [read, ""]),
      (error) => (problem = error.message),
    );
  });

  const held = $derived({
    curves: spread?.curves,
    rule: briefing.rule,
    background: shelf?.background,
    examples: shelf?.examples.length,
  });
  const tabs = $derived((Object.keys(held) as Tab[]).filter((tab) => held[tab]));
  const open = $derived(tabs.find((tab) => tab === (wish === undefined && wide ? "curves" : wish)));
  $effect(() => {
    if (open === "background" || open === "examples") sitting?.see(open);
  });
</script>

{#if tabs.length || problem}
  <div class="drawer">
    <div class="row tight tabs">
      {#each tabs as tab (tab)}
        <button
          type="button"
          class="quiet"
          aria-pressed={open === tab}
          onclick={() => (wish = open === tab ? null : tab)}
        >
          {t(`desk.${tab}`)}
        </button>
      {/each}
      {#if problem}<p class="error" role="alert">{problem}</p>{/if}
    </div>
    {#if open}
      <!-- It scrolls, so the keyboard must reach it. -->
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <section class={open} aria-label={t(`desk.${open}`)} tabindex="0">
        {#if open === "examples"}
          <Gallery {briefing} shelf={shelf!} />
        {:else if open !== "curves"}
          <p class="prose">{held[open]}</p>
        {:else if sitting?.spread.curves}
          {#key sitting}
            {#await sitting.sight.curves() then curves}
              <Curves {curves} {sitting} {layout} {panes} {title} />
            {:catch error}
              <p class="error" role="alert">{error.message}</p>
            {/await}
          {/key}
        {/if}
      </section>
    {/if}
  </div>
{/if}

<style>
  .drawer {
    grid-area: drawer;
    min-width: 0;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
  .tabs {
    padding: 4px 6px;
  }
  section {
    padding: 2px 12px 8px;
    overflow: hidden auto;
  }
  .prose {
    max-width: 75ch;
  }
  @media (min-width: 901px) {
    section {
      height: min(226px, 32dvh);
    }
    .examples {
      height: 36dvh;
    }
  }
</style>
