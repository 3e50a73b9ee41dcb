<!-- A form in a dialog. It closes when `submit` succeeds, and otherwise says why not. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import type { Snippet } from "svelte";
  import { t } from "../lib/messages";
  import IconButton from "./IconButton.svelte";

  interface Props {
    title: string;
    verb?: string;
    submit?: () => Promise<unknown>;
    disabled?: boolean;
    wide?: boolean;
    /** Whether the focus returns to what opened it. */
    refocus?: boolean;
    close: () => void;
    children: Snippet;
    extra?: Snippet<[(work: () => Promise<unknown>) => void]>;
  }
  let {
    title,
    verb,
    submit,
    disabled,
    wide,
    refocus = true,
    close,
    children,
    extra,
  }: Props = $props();
  let error = $state("");
  let busy = $state(false);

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
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    dialog.querySelector<HTMLElement>("[data-first], .primary")?.focus();
    return () => refocus && opener?.focus();
  }
</script>

<dialog {@attach show} class={{ wide }} aria-label={title} oncancel={close}>
  <form onsubmit={(event) => (event.preventDefault(), attempt(submit))}>
    <header class="row">
      <h1 class="grow clip">{title}</h1>
      <IconButton icon={X} title={t("account.close")} onclick={close} />
    </header>
    <div class="stack body">{@render children()}</div>
    {#if error}<p class="error" role="alert">{error}</p>{/if}
    {#if verb}
      <footer class="row">
        {@render extra?.(attempt)}
        <span class="grow"></span>
        <button type="button" onclick={close}>{t("account.cancel")}</button>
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
