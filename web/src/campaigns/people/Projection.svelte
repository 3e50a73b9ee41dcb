<!-- An invitation on the whole screen, for a room to scan. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import IconButton from "../../components/IconButton.svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import Qr from "./Qr.svelte";

  interface Props {
    title: string;
    link: Schema["ShownLink"];
    joined: number;
    close: () => void;
  }
  const { title, link, joined, close }: Props = $props();
  let dialog: HTMLDialogElement;
  $effect(() => dialog.showModal());
</script>

<dialog bind:this={dialog} class="stack" aria-label={title} onclose={close}>
  <span><IconButton icon={X} title={t("close")} onclick={() => dialog.close()} /></span>
  <h1>{title}</h1>
  <Qr src={link.qr} size="min(68vh, 88vw)" />
  <p>{link.url}</p>
  <p class="count" aria-live="polite">{t("people.joined", { count: joined })}</p>
</dialog>

<style>
  dialog {
    gap: 1.6vh;
    justify-content: center;
    width: 100%;
    max-width: none;
    height: 100%;
    max-height: none;
    border: 0;
    background: var(--canvas);
    color: inherit;
    font-size: max(14px, 3.2vmin);
    overflow-wrap: anywhere;
    text-align: center;
  }
  h1 {
    font-size: 1.6em;
  }
  span {
    position: absolute;
    inset: 8px 12px auto auto;
  }
  .count {
    color: var(--accent);
  }
</style>
