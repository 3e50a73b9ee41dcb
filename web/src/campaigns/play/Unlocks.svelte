<!-- The materials that a lesson adds. -->
<script lang="ts">
  import LockOpen from "@lucide/svelte/icons/lock-open";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";

  const { lesson }: { lesson: Schema["Lesson"] } = $props();
</script>

{#if lesson.unlocks.length}
  <div class="stack">
    <p class="muted">{t("play.unlocks")}</p>
    <ul class="row">
      {#each new Set(lesson.unlocks) as name (name)}
        <li class="row"><LockOpen size={14} />{t(`play.material.${name}`)}</li>
      {/each}
    </ul>
  </div>
{/if}

<style>
  ul {
    flex-wrap: wrap;
  }
  li {
    gap: 6px;
    padding: 5px 12px;
    border-radius: 16px;
    background: color-mix(in srgb, var(--accent) 12%, transparent);
    color: var(--accent);
  }
</style>
