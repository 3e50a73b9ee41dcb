<script lang="ts">
  import type { Snippet } from "svelte";

  const { title, hint, children }: { title: string; hint?: string; children: Snippet } = $props();
</script>

<section class="stack" aria-label={title}>
  <div>
    <h3>{title}</h3>
    {#if hint}<p class="muted">{hint}</p>{/if}
  </div>
  {@render children()}
</section>

<style>
  section {
    gap: 14px;
    padding: 22px 0;
  }
  section:not(:last-of-type) {
    border-bottom: 1px solid var(--line);
  }
  h3 {
    font-size: 15px;
  }
  section :global(.pair) {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(190px, 100%), 1fr));
    gap: 12px;
    align-items: end;
  }
  section :global(.wrap) {
    flex-wrap: wrap;
  }
  section :global(.end) {
    align-items: end;
  }
  section :global(.box) {
    min-width: 0;
    margin: 0;
    padding: 12px;
    border: 1px solid var(--line);
    border-radius: 11px;
  }
  section :global(a) {
    color: var(--accent);
  }
  section :global(summary) {
    cursor: pointer;
  }
  section :global(details[open] > summary) {
    margin-bottom: 12px;
  }
  section :global(:is(input, select):disabled) {
    opacity: 0.55;
  }
</style>
