<!-- The yes, no or maybe game: a pile of pictures, answered by a swipe, a tap or a key. -->
<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import ArrowLeft from "@lucide/svelte/icons/arrow-left";
  import ArrowRight from "@lucide/svelte/icons/arrow-right";
  import type { Snippet } from "svelte";
  import { SvelteMap } from "svelte/reactivity";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import Card, { type Loading } from "./Card.svelte";
  import { isElsewhere } from "./focus";
  import type { Answer } from "./outbox";
  import type { View } from "./sitting";
  import { CHOICES, KEYS, type Call } from "./swipe";

  interface Props {
    briefing: Schema["Briefing"];
    view: View;
    /** Whether something lies over the picture. */
    covered: boolean;
    onanswer: (answer: Answer) => void;
    onhelp: () => void;
    undo: Snippet;
    help: Snippet;
    verdict: Snippet;
    /** Shown where the pile has run out. */
    children: Snippet;
  }
  const { briefing, view, covered, onanswer, onhelp, undo, help, verdict, children }: Props =
    $props();
  const ARROWS = { no: ArrowLeft, maybe: ArrowDown, yes: ArrowRight };
  const UNSEEN = "The picture did not load."; // for the organiser, among the ratings

  const { hand, review, busy } = $derived(view);
  const pictures = new SvelteMap<number, Loading>();
  const top = $derived(hand.at(0)?.ticket);
  const picture = $derived(pictures.get(top ?? 0));
  const open = $derived(!review && !busy);
  let given = $state.raw<{ ticket: number; call: Call }>();
  let visibilityState = $state(document.visibilityState);

  // Only the time for which the picture could be seen counts.
  let watch = { ticket: 0, before: 0, since: 0 };
  $effect(() => {
    if (!top || picture !== "ready" || covered || visibilityState !== "visible") return;
    const before = watch.ticket === top ? watch.before : 0;
    const own = (watch = { ticket: top, before, since: performance.now() });
    return () => (own.before += performance.now() - own.since);
  });

  const allows = (call: Call) =>
    open && (picture === "ready" || (picture === "failed" && call === "maybe"));

  function give(call: Call) {
    if (!top || !allows(call)) return;
    const [ticket, choices] = [top, [CHOICES[call]]];
    const seen = watch.ticket === ticket ? watch.before + performance.now() - watch.since : 0;
    const more = picture === "ready" ? { seconds: Math.round(seen) / 1000 } : { comment: UNSEEN };
    given = { ticket, call };
    onanswer({ ticket, choices, ...more });
  }

  function onkeydown(event: KeyboardEvent) {
    const call = KEYS[event.key];
    if (!call || isElsewhere(event) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (!review) event.preventDefault();
    if (!event.repeat) give(call);
  }
</script>

<svelte:window {onkeydown} />
<svelte:document bind:visibilityState />

<div class="game">
  <div class="question">
    <h2>{briefing.question || t("play.question")}</h2>
    {#if briefing.rule}
      <button class="quiet" title={t("play.help")} onclick={onhelp}>
        <span>{briefing.rule.split(/\n\s*\n/)[0]}</span>
      </button>
    {/if}
  </div>
  <div class="pile">
    {#each hand as { ticket, number }, depth (ticket)}
      <Card
        src="/api/campaigns/{briefing.id}/sights/{ticket}/picture.jpg?v={briefing.revision}"
        alt={t("play.picture", { number })}
        {depth}
        due={depth === 0 || pictures.has(hand[depth - 1].ticket)}
        movable={depth === 0 && open && picture === "ready"}
        offline={view.status === "offline"}
        called={() => (given?.ticket === ticket ? given.call : undefined)}
        onloading={(state) => (state ? pictures.set(ticket, state) : pictures.delete(ticket))}
        oncall={give}
      />
    {:else}
      {@render children()}
    {/each}
  </div>
  <div class="stack controls">
    {#if review}
      {@render verdict()}
    {:else}
      <div class="calls">
        {#each ["no", "maybe", "yes"] as const as call (call)}
          {const Arrow = ARROWS[call]}
          <button data-call={call} aria-disabled={!allows(call)} onclick={() => give(call)}>
            <Arrow size={18} />{t(`play.${call}`)}
          </button>
        {/each}
      </div>
    {/if}
    <div class="row tools">
      {@render undo()}
      <p class="grow muted">
        {#if view.done < 3 && !review}
          <span class="fingers">{t("play.hint.touch")}</span>
          <span class="keys">{t("play.hint.keys")}</span>
        {/if}
      </p>
      {@render help()}
    </div>
  </div>
</div>

<style>
  .game {
    display: grid;
    flex: 1;
    grid-template: "question" auto "pile" minmax(120px, 1fr) "controls" auto / minmax(0, 760px);
    gap: 12px;
    justify-content: center;
    min-height: 0;
    padding: 4px 10px 8px;
    overflow: clip;
    user-select: none;
    -webkit-user-select: none;
  }
  .question {
    grid-area: question;
    text-align: center;
  }
  h2 {
    max-height: 22dvh;
    overflow: auto;
    font-size: var(--title);
    line-height: 1.25;
    overflow-wrap: anywhere;
    text-wrap: balance;
  }
  .question button.quiet:enabled {
    max-width: min(100%, 560px);
    margin-top: 4px;
    background: none;
    white-space: normal;
  }
  .question span {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  .pile {
    position: relative;
    z-index: 1;
    display: flex;
    grid-area: pile;
    container-type: size;
  }
  .controls {
    grid-area: controls;
    gap: 4px;
    justify-self: center;
    width: min(100%, 480px);
  }
  .calls {
    display: grid;
    grid-template-columns: 1fr 0.9fr 1fr;
    gap: 8px;
  }
  .calls button,
  .calls button:enabled:hover {
    flex-direction: column;
    gap: 0;
    height: 68px;
    border-radius: 16px;
    background: color-mix(in srgb, currentColor 14%, var(--canvas));
    color: var(--call);
    font-size: var(--large);
    font-weight: 600;
    -webkit-tap-highlight-color: transparent;
  }
  .calls button:enabled:active {
    background: color-mix(in srgb, currentColor 30%, var(--canvas));
  }
  .calls button[aria-disabled="true"] {
    opacity: 0.35;
    cursor: default;
    transition: opacity 0.1s 0.15s;
  }
  .game :global([data-call="yes"]) {
    --call: var(--accent);
  }
  .game :global([data-call="no"]) {
    --call: var(--danger);
  }
  .game :global([data-call="maybe"]) {
    --call: var(--text);
  }
  .tools {
    text-align: center;
  }
  .tools :global(button) {
    width: 48px;
    height: 44px;
  }
  @media (max-width: 520px) and (min-height: 740px) {
    .question span {
      -webkit-line-clamp: 3;
      line-clamp: 3;
    }
  }
  @media (pointer: coarse) {
    .keys {
      display: none;
    }
  }
  @media not (pointer: coarse) {
    .fingers {
      display: none;
    }
  }
  @media (orientation: landscape) and (max-height: 560px) {
    .game {
      grid-template:
        "pile question" minmax(0, 1fr) "pile controls" minmax(0, auto) / minmax(0, 380px)
        minmax(0, 380px);
      gap: 4px 16px;
    }
    .question {
      overflow: hidden;
    }
    .controls {
      overflow: auto;
    }
    .controls > :global(*) {
      flex: none;
    }
    h2 {
      font-size: var(--large);
    }
  }
</style>
