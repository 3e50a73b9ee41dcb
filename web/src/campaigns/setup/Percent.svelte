<!-- A share, typed as a percentage. -->
<script lang="ts">
  import NumberField from "../../components/NumberField.svelte";

  interface Props {
    label: string;
    hint?: string;
    value: number | null;
    min: number;
    max: number;
  }
  let { value = $bindable(), ...rest }: Props = $props();
</script>

<NumberField
  {...rest}
  step="any"
  bind:value={
    () => (value ? Number((100 * value).toFixed(6)) : rest.min ? null : 0),
    (typed) => (value = (typed ?? 0) / 100)
  }
/>
