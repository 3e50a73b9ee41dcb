<!-- Things to do, each with its reason and, where there is one, the way there. -->
<script lang="ts">
  import { t } from "../../lib/messages";
  import type { Step } from "./steps";

  const { steps, most = Infinity }: { steps: Step[]; most?: number } = $props();
  let showsAll = $state(false);
</script>

<ol class="stack">
  {#each showsAll ? steps : steps.slice(0, most) as { step, why, action }, place (place)}
    <li class="row">
      <div class="grow">
        <p>{step}</p>
        <p class="muted">{why}</p>
      </div>
      {#if action}<button onclick={action.go}>{action.name}</button>{/if}
    </li>
  {/each}
</ol>
{#if steps.length > most}
  <button class="quiet more" aria-expanded={showsAll} onclick={() => (showsAll = !showsAll)}>
    {t(showsAll ? "dashboard.steps.fewer" : "dashboard.steps.more", { count: steps.length - most })}
  </button>
{/if}

<style>
  .more {
    align-self: start;
    margin: -6px 0 -6px -8px;
  }
  li {
    gap: 12px;
    align-items: start;
    overflow-wrap: anywhere;
  }
  p:first-child {
    font-weight: 500;
  }
</style>
