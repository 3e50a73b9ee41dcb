<!-- All of a campaign's settings, beside where it stands and what to do next. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";
  import { project } from "../../state/project.svelte";
  import Answers from "./Answers.svelte";
  import Asking from "./Asking.svelte";
  import { editorOf } from "./editor.svelte";
  import Examples from "./Examples.svelte";
  import Materials from "./Materials.svelte";
  import MoreTasks from "./MoreTasks.svelte";
  import Outcome from "./Outcome.svelte";
  import Ratings from "./Ratings.svelte";
  import Standing from "./Standing.svelte";
  import Training from "./Training.svelte";

  const { briefing }: { briefing: Schema["Briefing"] } = $props();
  const editor = untrack(() => editorOf(briefing.id));
  const { attempt } = editor;
  let loaded = $state(false);
  Promise.all([editor.load(), project.load()]).then(() => (loaded = true), notices.fail);
</script>

{#if loaded}
  <form onsubmit={(event) => (event.preventDefault(), attempt.run(() => editor.save()))}>
    <!-- The first button is the one that Enter presses. -->
    <button hidden tabindex="-1">{t("save")}</button>
    <main>
      <Standing {editor} {briefing} />
      <div class="sections">
        <Asking {editor} {briefing} />
        <Answers {editor} {briefing} />
        <Ratings {editor} />
        <Materials {editor} />
        <Examples {editor} {briefing} />
        <Training {editor} {briefing} />
        <MoreTasks {editor} />
      </div>
    </main>
    {#if editor.isDirty || attempt.error}
      <footer class="row">
        <div class="grow">
          {#if attempt.error}<Outcome of={attempt} />{:else}{t("setup.unsaved")}{/if}
        </div>
        {#if editor.isDirty}
          <button type="button" onclick={() => editor.discard()}>{t("setup.discard")}</button>
          <button class="primary" aria-busy={attempt.busy}>{t("save")}</button>
        {/if}
      </footer>
    {/if}
  </form>
{/if}

<style>
  form {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  [hidden] {
    display: none;
  }
  main,
  footer {
    padding-inline: max(14px, 50% - 520px);
  }
  main {
    position: relative;
    display: grid;
    flex: 1;
    grid-template-columns: 340px minmax(0, 1fr);
    gap: 0 44px;
    align-items: start;
    overflow: auto;
  }
  footer {
    padding-block: 10px;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
  @media (max-width: 900px) {
    main {
      display: block;
    }
  }
</style>
