<script lang="ts">
  import Blend from "@lucide/svelte/icons/blend";
  import CloudDownload from "@lucide/svelte/icons/cloud-download";
  import Folder from "@lucide/svelte/icons/folder";
  import { t } from "../lib/messages";
  import type { Viewer } from "../state/viewer.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  const ICONS = { files: Folder, fetched: CloudDownload, composite: Blend };
</script>

<section>
  <h2>{t("entries.title")}</h2>
  <ul>
    {#each viewer.entries as { id, name, kind } (id)}
      {const Icon = $derived(ICONS[kind])}
      <li>
        <button
          class="quiet"
          title={name}
          aria-pressed={id === viewer.id}
          onclick={() => viewer.choose(id)}
        >
          <Icon size={14} /><span class="grow">{name}</span>
        </button>
      </li>
    {/each}
  </ul>
</section>

<style>
  button {
    gap: 8px;
    width: 100%;
    padding: 5px 6px;
    text-align: left;
    white-space: normal;
    overflow-wrap: anywhere;
  }
</style>
