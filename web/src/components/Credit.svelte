<!-- The basemap's credit, in the corner of a map. -->
<script lang="ts">
  import { project } from "../state/project.svelte";

  const basemap = project.view!.basemap;
</script>

{#if basemap}
  <a class="muted" href={basemap.link} target="_blank" rel="noopener">{basemap.credit}</a>
{/if}

<style>
  a {
    position: absolute;
    inset: auto 0 0 auto;
    z-index: 1;
    padding: 1px 6px;
    background: var(--panel);
  }
</style>
