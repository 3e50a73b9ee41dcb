<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import CloudDownload from "@lucide/svelte/icons/cloud-download";
  import Download from "@lucide/svelte/icons/download";
  import FolderPlus from "@lucide/svelte/icons/folder-plus";
  import Keyboard from "@lucide/svelte/icons/keyboard";
  import Plus from "@lucide/svelte/icons/plus";
  import Redo from "@lucide/svelte/icons/redo-2";
  import Undo from "@lucide/svelte/icons/undo-2";
  import AccountMenu from "./campaigns/people/AccountMenu.svelte";
  import Action from "./components/Action.svelte";
  import { STEPS } from "./lib/address";
  import { t } from "./lib/messages";
  import { app } from "./state/app.svelte";
  import { project } from "./state/project.svelte";

  const labels = $derived(app.explorer?.labels);
  const status = $derived(labels?.pending ? "saving" : labels?.failed ? "failed" : "saved");
</script>

<header class="row">
  <img src="/logo.svg" alt="" width="20" height="20" />
  <h1 class="wide-only">Landloom</h1>
  <nav class="row tight" aria-label={t("steps")}>
    {#each STEPS as step (step)}
      <Action
        name={step}
        text={t(`step.${step}`)}
        class="quiet"
        aria-current={app.step === step ? "step" : undefined}
      />
    {/each}
  </nav>
  <span class="grow clip muted"><span class="name wide-only">{project.view?.name}</span></span>
  {#if labels}
    <span
      class={["row muted number", { error: status === "failed" }]}
      role="status"
      data-status={status}
    >
      {#if status === "saved"}<Check size={14} />{/if}<span class="clip">
        {t(`status.${status}`)}
      </span>
    </span>
    <div class="row tight">
      <Action name="undo" icon={Undo} disabled={!labels.view?.undo} />
      <Action name="redo" icon={Redo} disabled={!labels.view?.redo} />
      <Action name="keys" icon={Keyboard} class="quiet wide-only" />
    </div>
    <div class="row labelled">
      <Action name="add" icon={Plus} text={t("add")} />
      <Action name="export" icon={Download} text={t("export")} />
    </div>
  {:else if app.viewer?.entries.length}
    <Action name="keys" icon={Keyboard} class="quiet wide-only" />
    <div class="row labelled">
      <Action name="files" icon={FolderPlus} text={t("action.files")} />
      <Action name="fetch" icon={CloudDownload} text={t("action.fetch")} />
    </div>
  {/if}
  <div class={{ spare: app.step !== "campaigns" }}><AccountMenu /></div>
</header>

<style>
  header {
    flex: none;
    gap: 10px;
    height: 48px;
    padding: 0 10px 0 14px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  header > :not(.grow) {
    flex: none;
  }
  [role="status"] {
    gap: 4px;
  }
  .name {
    padding-left: 18px;
    border-left: 1px solid var(--hover);
  }
  nav {
    align-self: stretch;
    margin-left: 8px;
  }
  nav :global(button.quiet) {
    height: 100%;
    padding: 0 10px;
    border: 0;
    border-radius: 0;
  }
  nav :global(button[aria-current]) {
    box-shadow: inset 0 -2px var(--accent);
    color: var(--text);
  }
  @media (max-width: 520px) {
    header {
      gap: 4px;
      padding: 0 6px;
    }
    img,
    [role="status"]:not(.error) span {
      position: absolute;
      width: 1px;
      opacity: 0;
    }
    nav {
      margin: 0;
    }
    nav :global(button.quiet) {
      padding: 0 5px;
    }
    header > [role="status"].error {
      flex: 0 1 auto;
    }
    header :global(button) {
      min-width: 32px;
      padding: 0;
    }
    /* A phone has room for the account in the last step only. */
    .spare {
      display: none;
    }
    .labelled {
      gap: 4px;
    }
  }
  @media (max-width: 900px) {
    .labelled :global(span) {
      display: none;
    }
  }
</style>
