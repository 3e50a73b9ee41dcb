<script lang="ts">
  import Campaigns from "./campaigns/Campaigns.svelte";
  import Notices from "./components/Notices.svelte";
  import Dialogs from "./dialogs/Dialogs.svelte";
  import Empty from "./Empty.svelte";
  import Explore from "./explore/Explore.svelte";
  import Header from "./Header.svelte";
  import Imagery from "./imagery/Imagery.svelte";
  import { readAddress } from "./lib/address";
  import { onKey } from "./state/actions";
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
  onpopstate={() => ((app.dialog = null), app.open(readAddress(), true).catch(notices.fail))}
  onbeforeunload={(event) => app.explorer?.labels.pending && event.preventDefault()}
/>

<Header />
{#if app.step === "campaigns"}
  <Campaigns />
{:else if app.explorer}
  {#key app.explorer}<Explore explorer={app.explorer} />{/key}
{:else if app.viewer?.entries.length}
  <Imagery viewer={app.viewer} />
{:else}
  <Empty />
{/if}
<Dialogs />
<Notices />
