<!-- Things to do, each with its reason and, where there is one, the way there. -->
<script lang="ts">
  import type { Step } from "./steps";

  const { steps }: { steps: Step[] } = $props();
</script>

<ol class="stack">
  {#each steps as { step, why, action }, place (place)}
    <li class="row">
      <div class="grow">
        <p>{step}</p>
        <p class="muted">{why}</p>
      </div>
      {#if action}<button onclick={action.go}>{action.name}</button>{/if}
    </li>
  {/each}
</ol>

<style>
  li {
    gap: 12px;
    align-items: start;
    overflow-wrap: anywhere;
  }
  p:first-child {
    font-weight: 500;
  }
</style>
