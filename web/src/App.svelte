<script lang="ts">
  import Notices from "./components/Notices.svelte";
  import Dialogs from "./dialogs/Dialogs.svelte";
  import Explore from "./explore/Explore.svelte";
  import Header from "./Header.svelte";
  import { readAddress } from "./lib/address";
  import { t } from "./lib/messages";
  import { act, onKey } from "./state/actions";
  import { app } from "./state/app.svelte";
  import { notices } from "./state/notices.svelte";
  import { project } from "./state/project.svelte";

  app.start().catch(notices.fail);

  // A list that was opened with the pointer gives the keys back once something is chosen.
  let pointed = false;
  function onchange({ target }: Event) {
    if (pointed && !app.dialog && target instanceof HTMLSelectElement) target.blur();
  }
</script>

<svelte:head><title>{project.view ? `${project.view.name} · ` : ""}Landloom</title></svelte:head>
<svelte:window
  onkeydown={(event) => ((pointed = false), onKey(event))}
  onpointerdown={() => (pointed = true)}
  {onchange}
  onpopstate={() => app.open(readAddress()).catch(notices.fail)}
  onbeforeunload={(event) => app.explorer?.labels.pending && event.preventDefault()}
/>

<Header />
{#if app.explorer}
  {#key app.explorer}<Explore explorer={app.explorer} />{/key}
{:else}
  <main class="stack">
    <img src="/logo.svg" alt="" width="56" height="56" />
    {#if app.loading}
      <p class="muted">{t("loading")}</p>
    {:else if project.view}
      <h1>{t("empty.title")}</h1>
      <p>{t("empty.text")}</p>
      <button class="primary" onclick={() => act("add")}>{t("empty.add")}</button>
    {/if}
  </main>
{/if}
<Dialogs />
<Notices />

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
