<!-- Examples in the legend's order, each with its class. One can be enlarged. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { rowsOf } from "./legend";

  const { briefing, shelf }: { briefing: Schema["Briefing"]; shelf: Schema["Shelf"] } = $props();
  let large = $state<number>();
  const rows = $derived(rowsOf(briefing.legend));
  // A place is drawn from the best imagery that is unlocked, so its address changes with that.
  const version = $derived(`${briefing.revision}-${+shelf.materials.includes("high-resolution")}`);
</script>

<ul aria-label={t("desk.examples")}>
  {#each rows as row (row.code)}
    {#each shelf.examples.filter(({ code }) => code === row.code) as { number, caption } (number)}
      <li class={{ large: large === number }}>
        <button
          type="button"
          aria-expanded={large === number}
          onclick={() => (large = large === number ? undefined : number)}
        >
          <img
            src="/api/campaigns/{briefing.id}/examples/{number}.jpg?v={version}"
            alt={t("desk.example", { name: row.title })}
            loading="lazy"
          />
        </button>
        <p><i class="swatch" style:background={row.colour}></i> <b>{row.title}</b></p>
        <p class="muted">{caption}</p>
      </li>
    {/each}
  {/each}
</ul>

<style>
  ul {
    display: grid;
    grid-auto-flow: dense;
    grid-template-columns: repeat(auto-fill, minmax(140px, 1fr));
    gap: 12px;
    overflow-wrap: anywhere;
  }
  .large {
    grid-area: span 2 / span 2;
  }
  button {
    display: block;
    width: 100%;
    margin-bottom: 4px;
    padding: 0;
    overflow: hidden;
    outline-offset: 1px;
    white-space: normal;
    cursor: zoom-in;
  }
  .large button {
    cursor: zoom-out;
  }
  img {
    display: block;
    width: 100%;
    aspect-ratio: 1;
    object-fit: contain;
  }
  b {
    font-weight: 600;
  }
</style>
