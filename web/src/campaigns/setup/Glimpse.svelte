<!-- The tasks that the wizard has read: places over their imagery, or photographs. -->
<script lang="ts">
  import { fromLonLat } from "ol/proj";
  import type { Schema } from "../../lib/api";
  import { parse } from "../../lib/colours";
  import { t } from "../../lib/messages";
  import PointMap from "../dashboard/PointMap.svelte";

  interface Props {
    facts?: Schema["Inspection"];
    files?: File[];
    imagery: number | null;
  }
  const { facts, files = [], imagery }: Props = $props();
  const places = $derived(facts?.places ?? []);
  const drawing = $derived({
    points: new Float64Array(places.flatMap((place) => fromLonLat(place))),
    keys: new Uint8Array(places.length),
    palette: [parse("#5eead4")],
    visible: new Uint8Array(places.length).fill(1),
  });
  const pictures = $derived(files.filter(({ type }) => /^image\/(?!tiff|svg)/.test(type)));

  const show = (file: File) => (picture: HTMLImageElement) => {
    const address = (picture.src = URL.createObjectURL(file));
    return () => URL.revokeObjectURL(address);
  };
</script>

<aside class="wide-only" aria-label={t("setup.glimpse")}>
  {#if places.length}
    {#key `${imagery} ${places.length} ${places[0]}`}
      <PointMap {drawing} onGround {imagery} selected={null} select={() => {}} />
    {/key}
  {:else if facts && pictures.length}
    <div class="pictures">
      {#each pictures.slice(0, 30) as file (file)}<img alt="" {@attach show(file)} />{/each}
    </div>
  {:else}
    <p class="muted">{t(facts ? "setup.glimpse.later" : "setup.glimpse.empty")}</p>
  {/if}
</aside>

<style>
  aside {
    position: relative;
    display: flex;
    flex: 1;
    overflow: hidden;
  }
  p {
    margin: auto;
  }
  .pictures {
    display: grid;
    flex: 1;
    grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
    gap: 6px;
    align-content: start;
    padding: 12px;
  }
  img {
    width: 100%;
    aspect-ratio: 1;
    border-radius: var(--radius);
    object-fit: cover;
  }
</style>
