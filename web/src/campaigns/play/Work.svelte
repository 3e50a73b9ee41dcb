<!-- Taking part: whatever the person's turn is, from the first lesson to the last task. -->
<script lang="ts">
  import CircleQuestionMark from "@lucide/svelte/icons/circle-question-mark";
  import Undo from "@lucide/svelte/icons/undo-2";
  import { onMount, untrack } from "svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import { notices } from "../../state/notices.svelte";
  import Alerts from "./Alerts.svelte";
  import Bar from "./Bar.svelte";
  import { isElsewhere } from "./focus";
  import Game from "./Game.svelte";
  import Halt from "./Halt.svelte";
  import Help from "./Help.svelte";
  import Lazy from "./Lazy.svelte";
  import LessonPage from "./LessonPage.svelte";
  import { linkTo } from "./link";
  import News from "./News.svelte";
  import { Outbox } from "./outbox";
  import { Sitting, type View } from "./sitting";
  import Verdict from "./Verdict.svelte";

  const { briefing: given }: { briefing: Schema["Briefing"] } = $props();
  let briefing = $derived(given);
  const [id, isGame, person] = untrack(() => [given.id, given.kind === "game", me.person] as const);

  const params = { path: { campaign_id: id } };
  const outbox = new Outbox(localStorage, person.id, id);
  const sitting = new Sitting(outbox, linkTo(id, person.id), (changed) => (view = changed));
  let view: View = $state.raw(sitting.view);
  let helping = $state(false);
  const { turn, hand, news, review } = $derived(view);
  // The desk may still ask for its task after the hand has run out.
  const shown = $derived(hand[0] ?? { ticket: 0, number: 0, suggestion: null });
  const stage = $derived(turn?.stage);
  const answering = $derived(!news && !view.shut && Boolean(hand.length || turn?.tickets.length));
  const canUndo = $derived(Boolean(view.last) && !view.busy && view.status !== "offline");

  onMount(() => {
    sitting.refresh();
    return () => sitting.close();
  });

  // The organiser may have changed the rule while this page waited, or the person trained.
  let first = true;
  $effect(() => {
    if (!stage) return;
    if (first) return void (first = false);
    data(api.GET("/api/campaigns/{campaign_id}/briefing", { params })).then(
      (fresh) => {
        if (fresh.revision !== briefing.revision) briefing = fresh;
      },
      () => {}, // the old one will do
    );
  });

  async function startOver() {
    await api.DELETE("/api/campaigns/{campaign_id}/preview", { params });
    sitting.startOver();
  }

  function onkeydown(event: KeyboardEvent) {
    if (isElsewhere(event) || event.repeat || event.altKey) return;
    const chord = event.ctrlKey || event.metaKey;
    if (event.key === "z" && chord && canUndo) sitting.undo();
    else if (event.key === "?" && isGame && turn) helping = true;
    else return;
    event.preventDefault();
  }
</script>

<svelte:window
  {onkeydown}
  ononline={sitting.refresh}
  onstorage={({ key }) => sitting.noticed(key)}
  onbeforeunload={(event) => view.durable || event.preventDefault()}
/>
<!-- An interpreter who looks something up in another tab comes back to the same place. -->
<svelte:document onvisibilitychange={() => sitting.watch(!document.hidden, !isGame)} />

{#snippet undo()}
  <button
    class="quiet"
    title="{t('play.undo')} (Ctrl+Z)"
    aria-label={t("play.undo")}
    disabled={!canUndo}
    onclick={({ currentTarget }) => (currentTarget.blur(), sitting.undo())}
  >
    <Undo size={isGame && answering ? 22 : 17} />
  </button>
{/snippet}
{#snippet help()}
  {const name = t(isGame ? "play.help" : "play.help.lessons")}
  <button class="quiet" title={name} aria-label={name} onclick={() => (helping = true)}>
    <CircleQuestionMark size={isGame && answering ? 22 : 17} />
  </button>
{/snippet}
{#snippet verdict()}
  {#if review}<Verdict {briefing} {review} status={view.status} onnext={sitting.goOn} />{/if}
{/snippet}

<main
  class="work"
  data-stage={news ? "news" : stage}
  data-ticket={answering ? hand[0]?.ticket : undefined}
>
  {#if person.role === "organiser"}
    <p class="row banner">
      {t(briefing.state === "draft" ? "play.preview" : "play.forReal")}
      {#if briefing.state === "draft"}
        <button onclick={() => startOver().catch(notices.fail)}>{t("play.startOver")}</button>
      {/if}
    </p>
  {/if}
  <Bar {view} {isGame}>
    {#if turn && !(isGame && answering)}
      {#if view.last || answering}{@render undo()}{/if}
      {#if isGame || turn.steps || turn.marks.length || briefing.rule}{@render help()}{/if}
    {/if}
  </Bar>
  <Alerts {view} {isGame} ondismiss={(alert) => sitting.dismiss(alert)} />
  <div class="stage">
    {#if turn && news}
      <News {turn} mark={news.mark} {isGame} onnext={sitting.goOn} />
    {:else if turn?.lesson && stage === "lesson"}
      {#key turn.step}
        <LessonPage lesson={turn.lesson} busy={view.busy} onnext={sitting.finishLesson} />
      {/key}
    {:else if answering && isGame}
      <Game
        {briefing}
        {view}
        covered={helping}
        onanswer={(answer) => sitting.answer(answer)}
        onhelp={() => (helping = true)}
        {undo}
        {help}
        {verdict}
      >
        <Halt {view} {isGame} {id} onrefresh={sitting.refresh} />
      </Game>
    {:else if answering && hand.length}
      <Lazy load={() => import("../desk/Desk.svelte")}>
        {#snippet children(Desk)}
          <Desk
            {briefing}
            sight={shown.ticket}
            title={t("play.task", { number: shown.number })}
            suggestion={shown.suggestion}
            next={hand[1]?.ticket}
            onanswer={review
              ? undefined
              : (answer) => sitting.answer({ ...answer, ticket: shown.ticket })}
          >
            {@render verdict()}
          </Desk>
        {/snippet}
      </Lazy>
    {:else}
      <Halt {view} {isGame} {id} onrefresh={sitting.refresh} />
    {/if}
  </div>
</main>
{#if helping && turn}<Help {briefing} {turn} onclose={() => (helping = false)} />{/if}

<style>
  .work,
  .stage {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .stage {
    overflow: hidden auto;
  }
  .banner {
    flex: none;
    gap: 14px;
    justify-content: center;
    padding: 4px 14px;
    background: color-mix(in srgb, var(--caution) 14%, var(--canvas));
    color: var(--caution);
    font-size: var(--small);
  }
</style>
