<!-- The interpretation desk. It stays mounted from task to task, and keeps its layout. -->
<script lang="ts">
  import { untrack, type Snippet } from "svelte";
  import { MediaQuery } from "svelte/reactivity";
  import { t } from "../../lib/messages";
  import AnswerForm from "./AnswerForm.svelte";
  import Drawer from "./Drawer.svelte";
  import { Sight, type Answer, type Briefing } from "./loading";
  import { loadAhead } from "./maps";
  import Panes from "./Panes.svelte";
  import { Layout, Sitting } from "./sitting.svelte";
  import Toolbar from "./Toolbar.svelte";
  import Tools from "./Tools.svelte";

  interface Props {
    briefing: Briefing;
    /** A ticket or, for an expert, a task's id. */
    sight: number;
    /** What to call the task, on every panel. */
    title: string;
    suggestion?: number | null;
    /** The sight that comes next, to load ahead. */
    next?: number;
    /** What "cannot tell" is called, if something else. */
    unsure?: string;
    /** Shown above the answer form or, without `onanswer`, in its place. */
    children?: Snippet;
    onanswer?: (answer: Answer) => void;
  }
  const { briefing, sight, title, suggestion, next, unsure, children, onanswer }: Props = $props();
  const AHEAD_AFTER = 500; // ms, in which the task on the screen has the connection to itself
  const [layout, wide] = [new Layout(), new MediaQuery("min-width: 901px")];
  let loaded = $state.raw<Sitting>();
  let problem = $state("");
  let views = $state<Panes>();
  let sheet: HTMLElement;

  const { id, revision } = $derived(briefing);
  const [number, following] = $derived([sight, next]);
  const sights = new Map<string, Sight>();
  function sightOf(number: number): Sight {
    const key = [id, number, revision].join();
    if (!sights.has(key)) sights.set(key, new Sight(id, number, revision));
    if (sights.size > 3) sights.delete([...sights.keys()].find((other) => other !== key)!);
    return sights.get(key)!;
  }
  const current = $derived(sightOf(number));
  // The last task's pictures must never stand under this one's title.
  const sitting = $derived(loaded?.sight === current ? loaded : undefined);
  const panes = $derived(sitting ? layout.panes(sitting.spread, wide.current) : []);

  async function load(asked: Sight) {
    problem = "";
    try {
      const spread = await asked.spread();
      if (asked === current) loaded = new Sitting(asked, spread);
    } catch (error) {
      if (asked === current) problem = (error as Error).message;
    }
  }
  $effect(() => {
    load(current);
    sheet.scrollTo(0, 0);
  });

  async function prepare(ahead: Sight) {
    const [spread, size] = [await ahead.spread(), views?.size()];
    if (size) loadAhead(ahead, spread, layout.panes(spread, wide.current), size);
    if (spread.curves && wide.current) await ahead.curves();
  }
  $effect(() => {
    if (!sitting || following === undefined) return;
    const ahead = untrack(() => sightOf(following));
    // What fails now is asked for again, and reported, when the task is shown.
    const timer = setTimeout(() => prepare(ahead).catch(() => {}), AHEAD_AFTER);
    return () => clearTimeout(timer);
  });

  async function send(answer: Answer) {
    const asked = current;
    if (sitting?.draft && !(await sitting.finish())) return;
    if (asked === current) onanswer?.({ ...answer, ...sitting?.record });
  }
</script>

<svelte:document onvisibilitychange={() => sitting?.clock()} />

<div class="desk" role="region" aria-label={t("desk.title")} aria-busy={!sitting && !problem}>
  <div class="bar">
    <div class="row tight">
      <Toolbar {sitting} {layout} {views} count={panes.length} wide={wide.current} />
    </div>
  </div>
  <div class="stage">
    {#if sitting}
      {#key sitting}
        <Panes bind:this={views} {sitting} {layout} {panes} {title} />
        <Tools {sitting} />
      {/key}
    {:else if problem}
      <div class="stack">
        <p class="error" role="alert">{problem}</p>
        <button type="button" onclick={() => load(current)}>{t("desk.retry")}</button>
      </div>
    {/if}
  </div>
  <div class="sheet" bind:this={sheet}>
    <Drawer
      {briefing}
      spread={loaded?.spread}
      {sitting}
      {layout}
      {panes}
      {title}
      wide={wide.current}
    />
    <div class="stack side">
      <div>
        <h2 aria-live="polite">{title}</h2>
        {#if briefing.question}<p>{briefing.question}</p>{/if}
      </div>
      {@render children?.()}
      {#if onanswer}<AnswerForm {briefing} {sight} {suggestion} {unsure} {send} />{/if}
    </div>
  </div>
</div>

<style>
  .desk {
    display: grid;
    flex: 1;
    grid-template: "bar" auto "stage" minmax(0, 1fr) "sheet" minmax(0, 1fr) / minmax(0, 1fr);
    min-width: 0;
    height: 100%;
    min-height: 0;
  }
  .bar {
    grid-area: bar;
    padding: 4px 6px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
    container-type: inline-size;
  }
  .stage {
    position: relative;
    display: grid;
    grid-area: stage;
    place-content: center;
  }
  .stage > .stack {
    align-items: center;
    padding: 20px;
  }
  .sheet {
    grid-area: sheet;
    scroll-padding-block: 60px;
    overflow: hidden auto;
    background: var(--panel);
  }
  .side {
    grid-area: side;
    padding: 10px 12px 0;
    background: var(--panel);
    overflow-wrap: anywhere;
  }
  h2 {
    font-size: var(--reading);
  }
  @media (min-width: 901px) {
    .desk {
      grid-template:
        "bar side" auto "stage side" minmax(0, 1fr) "drawer side" auto / minmax(0, 1fr)
        340px;
    }
    .sheet {
      display: contents;
    }
    .side {
      overflow: hidden auto;
      border-left: 1px solid var(--line);
    }
  }
</style>
