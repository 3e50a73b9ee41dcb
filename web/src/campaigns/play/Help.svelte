<!-- The rule, the examples, the points and the lessons, over whatever is on the screen. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { untrack } from "svelte";
  import IconButton from "../../components/IconButton.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import Lazy from "./Lazy.svelte";
  import Marks from "./Marks.svelte";
  import Prose from "./Prose.svelte";
  import Unlocks from "./Unlocks.svelte";

  interface Props {
    briefing: Schema["Briefing"];
    turn: Schema["Turn"];
    onclose: () => void;
  }
  const { briefing, turn, onclose }: Props = $props();
  const isGame = $derived(briefing.kind === "game");
  const params = { path: { campaign_id: untrack(() => briefing.id) } };
  const lessons = data(api.GET("/api/campaigns/{campaign_id}/lessons", { params }));
  const title = $derived(t(isGame ? "play.help" : "play.help.lessons"));
  let dialog: HTMLDialogElement;
  $effect(() => dialog.showModal());
</script>

<dialog
  bind:this={dialog}
  aria-label={title}
  {onclose}
  onclick={({ target }) => target === dialog && dialog.close()}
>
  <div class="sheet">
    <header class="row">
      <h1 class="grow clip">{title}</h1>
      <IconButton icon={X} title={t("close")} onclick={() => dialog.close()} />
    </header>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls) -->
    <div class="stack body" tabindex="0">
      {#if briefing.rule}
        <h2>{briefing.question || t("play.rule")}</h2>
        <Prose text={briefing.rule} />
      {/if}
      {#if isGame}
        <h2>{t("play.material.examples")}</h2>
        <div class="examples">
          <Lazy load={() => import("../desk/Examples.svelte")}>
            {#snippet children(Examples)}<Examples {briefing} />{/snippet}
          </Lazy>
        </div>
        <h2>{t("play.how")}</h2>
        <p class="prose">{t("play.how.text")}</p>
        <h2>{t("play.points")}</h2>
        <Prose text={t("play.points.text")} />
      {/if}
      {#await lessons then read}
        {#if read.length}<h2>{t("play.lessons")}</h2>{/if}
        {#each read as lesson, place (place)}
          <details open={!isGame && place === read.length - 1}>
            <summary>{lesson.title}</summary>
            <div class="stack"><Prose text={lesson.text} /><Unlocks {lesson} /></div>
          </details>
        {:else}
          {#if !isGame && !briefing.rule}<p class="prose">{t("play.lessons.none")}</p>{/if}
        {/each}
      {:catch}
        <p class="muted">{t("play.unreachable")}</p>
      {/await}
      <Marks {turn} />
    </div>
    <button class="primary large" onclick={() => dialog.close()}>{t("play.back")}</button>
  </div>
</dialog>

<style>
  dialog {
    width: 680px;
    max-width: 100vw;
    max-height: none;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: 16px;
    background: var(--panel);
    box-shadow: var(--shadow);
    color: inherit;
  }
  dialog::backdrop {
    background: #000a;
  }
  .sheet {
    display: flex;
    flex-direction: column;
    gap: 12px;
    max-height: 90dvh;
    padding: 14px 18px 16px;
  }
  .body {
    margin: 0 -18px;
    padding: 0 18px;
    overflow: auto;
    overscroll-behavior: contain;
  }
  h2 {
    color: var(--accent);
    font-size: var(--reading);
    overflow-wrap: anywhere;
  }
  h2:not(:first-child) {
    margin-top: 12px;
  }
  .examples:empty,
  h2:has(+ .examples:empty) {
    display: none;
  }
  details {
    padding: 0 14px;
    border-radius: 11px;
    background: var(--raised);
  }
  details > div {
    padding-bottom: 14px;
  }
  summary {
    padding: 11px 0;
    font-size: var(--reading);
    font-weight: 600;
    overflow-wrap: anywhere;
    cursor: pointer;
  }
  @media (max-width: 680px) {
    dialog {
      margin-bottom: 0;
      border-radius: 18px 18px 0 0;
    }
  }
</style>
