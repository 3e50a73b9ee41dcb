<!-- A labelled list to choose from. `none` is the name of choosing nothing. -->
<script lang="ts" generics="T">
  interface Props {
    label: string;
    value: T | null;
    options: readonly (readonly [T, string])[];
    none?: string;
    disabled?: boolean;
  }
  let { label, value = $bindable(), options, none, disabled }: Props = $props();
  const id = $props.id();
</script>

<div class="field">
  <label for={id}>{label}</label>
  <select {id} bind:value {disabled} required={!none}>
    {#if none}<option value={null}>{none}</option>{/if}
    {#each options as [own, name] (own)}<option value={own}>{name}</option>{/each}
  </select>
</div>
