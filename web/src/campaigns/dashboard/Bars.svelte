<!-- Counts as bars side by side; each has a bright part, and a dim one above it. -->
<script lang="ts">
  import { number } from "../../lib/messages";

  interface Props {
    label: string;
    bars: { bright: number; dim: number; title: string }[];
    ends: [string, string];
  }
  const { label, bars, ends }: Props = $props();
  const most = $derived(Math.max(1, ...bars.map(({ bright, dim }) => bright + dim)));
</script>

<div role="img" aria-label={label}>
  <p class="muted number">{number(most)}</p>
  <div class="bars" style:gap={bars.length > 70 ? 0 : "1px"}>
    {#each bars as { bright, dim, title }, place (place)}
      <div {title}>
        {#if dim}<span class="dim" style:height="{(100 * dim) / most}%"></span>{/if}
        {#if bright}<span style:height="{(100 * bright) / most}%"></span>{/if}
      </div>
    {/each}
  </div>
  <p class="row muted number"><span class="grow">{ends[0]}</span>{ends[1]}</p>
</div>

<style>
  .bars {
    display: flex;
    height: 64px;
    margin-bottom: 3px;
    border-top: 1px dashed var(--line);
    border-bottom: 1px solid var(--hover);
  }
  .bars div {
    display: flex;
    flex: 1;
    flex-direction: column;
    justify-content: end;
  }
  .bars div:hover {
    background: var(--raised);
  }
  .bars span {
    min-height: 1px;
    background: var(--accent);
  }
  .bars .dim {
    background: #66707d;
  }
</style>
