<!-- A step with nothing to show says what to do next. -->
<script lang="ts">
  import CloudDownload from "@lucide/svelte/icons/cloud-download";
  import FolderPlus from "@lucide/svelte/icons/folder-plus";
  import Action from "./components/Action.svelte";
  import { t } from "./lib/messages";
  import { act } from "./state/actions";
  import { app } from "./state/app.svelte";
  import { project } from "./state/project.svelte";
</script>

<main class="stack">
  <img src="/logo.svg" alt="" width="56" height="56" />
  {#if app.loading}
    <p class="muted">{t("loading")}</p>
  {:else if app.viewer}
    <h1>{t("empty.title")}</h1>
    <p>{t("empty.imagery")}</p>
    <div class="row">
      <Action name="files" icon={FolderPlus} text={t("action.files")} class="primary" />
      <Action name="fetch" icon={CloudDownload} text={t("action.fetch")} />
    </div>
    <button class="quiet" onclick={() => act("add")}>{t("empty.pictures")}</button>
  {:else if project.view}
    <h1>{t("empty.patches")}</h1>
    <p>{t("empty.text")}</p>
    <div class="row">
      <Action name="add" text={t("empty.add")} class="primary" />
      {#if project.view.imagery.length}<Action name="imagery" text={t("empty.choose")} />{/if}
    </div>
  {/if}
</main>

<style>
  main {
    gap: 14px;
    align-items: center;
    max-width: 430px;
    margin: auto;
    padding: 20px;
    text-align: center;
  }
</style>
