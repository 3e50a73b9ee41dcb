<!-- The examples that the person has unlocked; nothing, if there are none. It needs no map. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import Gallery from "./Gallery.svelte";
  import { readShelf } from "./loading";

  const { briefing }: { briefing: Schema["Briefing"] } = $props();
</script>

{#await readShelf(briefing.id) then shelf}
  {#if shelf.examples.length}<Gallery {briefing} {shelf} />{/if}
{:catch error}
  <p class="error" role="alert">{error.message}</p>
{/await}
