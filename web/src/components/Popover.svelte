<!-- A button that opens a small panel beside itself. -->
<script lang="ts">
  import type { Component, Snippet } from "svelte";
  import IconButton from "./IconButton.svelte";

  interface Props {
    icon: Component<{ size: number }>;
    title: string;
    active?: boolean;
    children: Snippet;
  }
  let { icon, title, active, children }: Props = $props();
  const id = $props.id();
  let place = $state("");

  function onclick({ currentTarget }: MouseEvent) {
    const { right, top, bottom } = (currentTarget as Element).getBoundingClientRect();
    const side =
      top < innerHeight / 2 ? `top: ${bottom + 10}px` : `bottom: ${innerHeight - top + 10}px`;
    place = `${side}; left: ${Math.max(8, right - 270)}px`;
  }
</script>

<IconButton {icon} {title} popovertarget={id} aria-pressed={active} {onclick} />
<div {id} popover class="floating" style={place}>
  <div class="stack">{@render children()}</div>
</div>

<style>
  [popover] {
    inset: auto;
    width: 270px;
    max-height: 70dvh;
    margin: 0;
    padding: 14px;
    background: var(--panel);
    box-shadow: var(--shadow);
    color: inherit;
  }
</style>
