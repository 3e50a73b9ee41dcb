<!-- A button for one of the actions, which names its key. -->
<script lang="ts">
  import type { Component } from "svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";
  import { t } from "../lib/messages";
  import { act, keyOf, titleOf, type ActionName } from "../state/actions";

  interface Props extends HTMLButtonAttributes {
    name: ActionName;
    icon?: Component<{ size: number }>;
    text?: string;
    pressed?: boolean;
  }
  let { name, icon: Icon, text, pressed, ...rest }: Props = $props();
  const title = $derived(t(titleOf(name)));
</script>

<button
  class={text ? "" : "quiet"}
  title="{title} ({keyOf(name)})"
  aria-label={text ?? title}
  aria-pressed={pressed}
  onclick={() => act(name)}
  {...rest}
>
  {#if Icon}<Icon size={16} />{/if}{#if text}<span>{text}</span>{/if}
</button>
