<script lang="ts">
  import type { HTMLInputAttributes } from "svelte/elements";

  interface Props extends HTMLInputAttributes {
    label: string;
    value: string;
  }
  let { label, value = $bindable(), ...rest }: Props = $props();
</script>

<label class="field">
  {label}<input bind:value autocomplete="off" spellcheck="false" {...rest} />
</label>
