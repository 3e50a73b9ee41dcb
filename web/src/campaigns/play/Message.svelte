<!-- A screen with nothing to answer says why, and what to do next. -->
<script lang="ts">
  import type { Component, Snippet } from "svelte";
  import { t } from "../../lib/messages";

  interface Props {
    icon?: Component<{ size: number }>;
    title: string;
    text?: string;
    retry?: () => void;
    children?: Snippet;
  }
  const { icon: Icon, title, text, retry, children }: Props = $props();
</script>

<section class="stack">
  {#if Icon}<span class="icon"><Icon size={30} /></span>{/if}
  <div class="stack" role="status">
    <h2>{title}</h2>
    {#if text}<p>{text}</p>{/if}
  </div>
  {#if retry}<button class="primary large" onclick={retry}>{t("play.retry")}</button>{/if}
  {@render children?.()}
</section>

<style>
  section {
    gap: 16px;
    align-items: center;
    max-width: 440px;
    margin: auto;
    padding: 24px;
    font-size: var(--reading);
    overflow-wrap: anywhere;
    text-align: center;
  }
  .icon {
    display: grid;
    place-items: center;
    width: 68px;
    height: 68px;
    border-radius: 50%;
    background: color-mix(in srgb, var(--accent) 12%, transparent);
    color: var(--accent);
  }
  h2 {
    font-size: var(--title);
    line-height: 1.25;
  }
  p {
    color: var(--muted);
  }
</style>
