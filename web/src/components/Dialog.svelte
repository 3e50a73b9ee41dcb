<!-- A form in a dialog. It closes when `submit` succeeds, and otherwise says why not. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import type { Snippet } from "svelte";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import IconButton from "./IconButton.svelte";

  interface Props {
    title: string;
    verb?: string;
    submit?: () => Promise<unknown>;
    disabled?: boolean;
    wide?: boolean;
    children: Snippet;
    extra?: Snippet<[(work: () => Promise<unknown>) => void]>;
  }
  let { title, verb, submit, disabled, wide, children, extra }: Props = $props();
  let error = $state("");
  let busy = $state(false);
  const close = () => (app.dialog = null);

  async function attempt(work?: () => Promise<unknown>) {
    busy = true;
    try {
      await work?.();
      close();
    } catch (failure) {
      error = (failure as Error).message;
    }
    busy = false;
  }

  function show(dialog: HTMLDialogElement) {
    dialog.showModal();
    dialog.querySelector<HTMLElement>("[data-first], .primary")?.focus();
  }
</script>

<dialog {@attach show} class={{ wide }} aria-label={title} oncancel={close}>
  <form onsubmit={(event) => (event.preventDefault(), attempt(submit))}>
    <header class="row">
      <h1 class="grow clip">{title}</h1>
      <IconButton icon={X} title={t("close")} onclick={close} />
    </header>
    <div class="stack body">{@render children()}</div>
    {#if error}<p class="error" role="alert">{error}</p>{/if}
    {#if verb}
      <footer class="row">
        {@render extra?.(attempt)}
        <span class="grow"></span>
        <button type="button" onclick={close}>{t("cancel")}</button>
        <button class="primary" disabled={busy || disabled} aria-busy={busy}>{verb}</button>
      </footer>
    {/if}
  </form>
</dialog>

<style>
  dialog {
    width: 460px;
    max-width: calc(100vw - 20px);
    padding: 0;
    border: 1px solid var(--line);
    border-radius: 14px;
    background: var(--panel);
    box-shadow: var(--shadow);
    color: inherit;
  }
  .wide {
    width: 760px;
  }
  dialog::backdrop {
    background: #000a;
  }
  form {
    display: flex;
    flex-direction: column;
    gap: 16px;
    max-height: 88dvh;
    padding: 18px 20px;
  }
  .body {
    gap: 14px;
    overflow: auto;
  }
</style>
