<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";

  interface Props extends HTMLInputAttributes {
    label: string;
    hint?: string;
    checked: boolean;
  }
  let { label, hint, checked = $bindable(), ...rest }: Props = $props();
</script>

<label class="row">
  <input type="checkbox" bind:checked {...rest} />
  <span>
    {label}{#if hint}<br /><span class="muted">{hint}</span>{/if}
  </span>
</label>
