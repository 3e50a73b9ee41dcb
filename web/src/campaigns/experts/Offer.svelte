<!-- One thing that an organiser can start: what it is for, and its controls. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    text: string;
    /** What to run next, in a terminal. */
    command?: string;
    children: Snippet;
  }
  const { title, text, command, children }: Props = $props();
</script>

<section aria-label={title}>
  <div class="text">
    <h3>{title}</h3>
    <p>{text}</p>
    {#if command}<code>{command}</code>{/if}
  </div>
  <div class="row">{@render children()}</div>
</section>

<style>
  section {
    display: flex;
    flex-wrap: wrap;
    gap: 10px 24px;
    align-items: center;
    padding: 14px 16px;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--panel);
  }
  .text {
    flex: 1 1 340px;
    min-width: 0;
  }
  h3 {
    font-size: var(--reading);
  }
  p {
    color: var(--muted);
  }
  code {
    display: block;
    margin-top: 6px;
    font-size: var(--small);
    overflow-wrap: anywhere;
    user-select: all;
  }
  .row {
    flex-wrap: wrap;
  }
</style>
