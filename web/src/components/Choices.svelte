<!-- Radio buttons, each with a line of explanation. -->
<script lang="ts" generics="T extends string">
  interface Props {
    label: string;
    value: T;
    options: { value: T; name: string; hint: string; disabled?: boolean }[];
  }
  let { label, value = $bindable(), options }: Props = $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as option (option.value)}
    <label class={["row", { chosen: value === option.value, off: option.disabled }]}>
      <input
        type="radio"
        {name}
        bind:group={value}
        value={option.value}
        disabled={option.disabled}
      />
      <span>{option.name}<br /><span class="muted">{option.hint}</span></span>
    </label>
  {/each}
</div>

<style>
  label {
    gap: 12px;
    padding: 7px 10px;
    border-radius: var(--radius);
    cursor: pointer;
  }
  .chosen {
    background: var(--raised);
  }
  .off {
    opacity: 0.45;
    cursor: default;
  }
</style>
