<script lang="ts">
  import type { Component } from "svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";

  interface Props extends HTMLButtonAttributes {
    icon: Component<{ size: number }>;
    title: string;
  }
  let { icon: Icon, title, ...rest }: Props = $props();
</script>

<button type="button" class="quiet" {title} aria-label={title} {...rest}><Icon size={15} /></button>
