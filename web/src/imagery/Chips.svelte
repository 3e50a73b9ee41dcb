<!-- The ground around the place at each date; the frame marks its pixel. -->
<script lang="ts">
  import Cloud from "@lucide/svelte/icons/cloud";
  import { when } from "../lib/charts";
  import { t } from "../lib/messages";
  import type { Profile, Viewer } from "../state/viewer.svelte";

  let { viewer, profile }: { viewer: Viewer; profile: Profile } = $props();
  const [lon, lat] = $derived(viewer.centre ?? [0, 0]);

  function follow(strip: HTMLElement) {
    const chip = strip.children[profile.scenes.indexOf(viewer.scene)] as HTMLElement | undefined;
    if (chip) strip.scrollLeft = chip.offsetLeft - (strip.clientWidth - chip.clientWidth) / 2;
  }
</script>

<ul {@attach follow} aria-label={t("place.chips")}>
  {#each profile.scenes as scene, row (row)}
    <li>
      <button
        class="quiet"
        aria-pressed={scene === viewer.scene}
        tabindex={scene === viewer.scene ? 0 : -1}
        onclick={() => (viewer.scene = scene)}
      >
        <span class="frame">
          <img loading="lazy" src={viewer.picture(scene, "chip", { lon, lat })} alt="" />
          {#if profile.cloudy[row]}
            <span class="cloud" role="img" aria-label={t("place.cloudy")}><Cloud size={12} /></span>
          {/if}
        </span>
        <span class="when">{when(viewer.scenes[scene])}</span>
      </button>
    </li>
  {/each}
</ul>

<style>
  ul {
    position: relative;
    display: flex;
    flex: none;
    margin: 0 -4px;
    padding-bottom: 4px;
    overflow-x: auto;
  }
  button {
    flex-direction: column;
    gap: 3px;
    padding: 3px;
    font-size: var(--small);
  }
  .when {
    width: 99px;
    white-space: normal;
  }
  .frame {
    position: relative;
  }
  img {
    display: block;
    width: 99px;
    height: 99px;
    border-radius: 5px;
    background: var(--raised);
    image-rendering: pixelated;
  }
  .frame::after {
    position: absolute;
    inset: 45px;
    border: 1px solid var(--accent);
    outline: 1px solid #0008;
    content: "";
  }
  .cloud {
    position: absolute;
    inset: 4px 4px auto auto;
    display: flex;
    padding: 2px 3px;
    border-radius: 4px;
    background: var(--panel);
    color: var(--text);
  }
</style>
