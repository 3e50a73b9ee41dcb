<!-- What the colours mean, where one band is shown. -->
<script lang="ts">
  import { api, data } from "../lib/api";
  import { figure } from "../lib/charts";
  import type { Viewer } from "../state/viewer.svelte";

  let { viewer, band }: { viewer: Viewer; band: string } = $props();
  const ramp = $derived.by(() => {
    const params = { path: { entry_id: viewer.id! }, query: { band } };
    // The map says so, if the band cannot be read.
    return data(api.GET("/api/imagery/{entry_id}/ramp", { params })).catch(() => null);
  });
</script>

{#await ramp then key}
  {#if key}
    <span class="row muted number">
      {figure(key.low)}<i style:background="linear-gradient(90deg, {key.colours})"></i>{figure(
        key.high,
      )}
    </span>
  {/if}
{/await}

<style>
  span {
    gap: 6px;
    padding: 0 8px;
  }
  i {
    width: 70px;
    height: 8px;
    border-radius: 4px;
  }
</style>
