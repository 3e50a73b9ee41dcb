<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Download from "@lucide/svelte/icons/download";
  import Keyboard from "@lucide/svelte/icons/keyboard";
  import Plus from "@lucide/svelte/icons/plus";
  import Redo from "@lucide/svelte/icons/redo-2";
  import Undo from "@lucide/svelte/icons/undo-2";
  import Action from "./components/Action.svelte";
  import { t } from "./lib/messages";
  import { app } from "./state/app.svelte";
  import { project } from "./state/project.svelte";

  const labels = $derived(app.explorer?.labels);
  const status = $derived(labels?.pending ? "saving" : labels?.failed ? "failed" : "saved");
</script>

<header class="row">
  <img src="/logo.svg" alt="" width="20" height="20" />
  <h1 class="wide-only">Landloom</h1>
  <span class="grow clip muted">{project.view?.name}</span>
  {#if labels}
    <span
      class={["row muted number", { error: status === "failed" }]}
      role="status"
      data-status={status}
    >
      {#if status === "saved"}<Check size={14} />{/if}{t(`status.${status}`)}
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
  {/if}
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
  @media (max-width: 900px) {
    .labelled :global(span) {
      display: none;
    }
  }
</style>
