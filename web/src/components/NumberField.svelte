<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";

  interface Props extends HTMLInputAttributes {
    label: string;
    hint?: string;
    value: number | null;
  }
  let { label, hint, value = $bindable(), ...rest }: Props = $props();
</script>

<label class="row">
  <span class="grow">
    {label}{#if hint}<br /><span class="muted">{hint}</span>{/if}
  </span>
  <input type="number" required bind:value style:width="92px" {...rest} />
</label>
