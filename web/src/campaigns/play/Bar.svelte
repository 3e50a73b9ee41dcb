<!-- Where someone is, their points, and whether their answers are safe. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import CloudOff from "@lucide/svelte/icons/cloud-off";
  import CloudUpload from "@lucide/svelte/icons/cloud-upload";
  import Sparkles from "@lucide/svelte/icons/sparkles";
  import type { Snippet } from "svelte";
  import { LOCALE, number, t } from "../../lib/messages";
  import { isPhase, type View } from "./sitting";

  const { view, isGame, children }: { view: View; isGame: boolean; children: Snippet } = $props();
  const { turn, status, waiting, award, bonus, done } = $derived(view);
  const ICONS = { saved: Check, sending: CloudUpload, offline: CloudOff, "logged-out": CloudOff };
  const Icon = $derived(ICONS[status]);
  const troubled = $derived(status === "offline" || status === "logged-out");
  const signed = (points: number) =>
    new Intl.NumberFormat(LOCALE, { signDisplay: "exceptZero" }).format(points).replace("-", "−");
</script>

<div class="row bar">
  <div class="row grow">
    {#if turn?.total && isPhase(turn.stage)}
      <b>{t(`play.phase.${turn.stage}`)}</b>
      <span class="number muted">{number(done)} / {number(turn.total)}</span>
      <progress value={done} max={turn.total} aria-label={t(`play.phase.${turn.stage}`)}></progress>
    {:else if turn?.stage === "lesson"}
      <b class="clip">{t("play.lesson", { number: turn.step + 1, total: turn.steps })}</b>
    {:else if turn && isGame && (turn.stage === "work" || turn.points)}
      <p class="clip number">
        <b class="score">{number(turn.week_points)}</b>
        <span class="muted">
          {t("play.week")}{#if turn.points !== turn.week_points}
            &nbsp;· {t("play.overall", { points: turn.points })}{/if}
        </span>
      </p>
    {:else if turn && done}
      <b class="clip number">{t("play.answered", { count: done })}</b>
    {/if}
  </div>
  {#if turn}
    <span class={["row muted status", { troubled }]} data-status={status}>
      <Icon size={14} />
      <span role="status">
        {#if troubled}{t(`play.status.${status}`)}{#if waiting}
            &nbsp;· {t("play.status.waiting", { count: waiting })}{/if}{/if}
      </span>
      {#if !troubled}{t(`play.status.${status}`)}{/if}
    </span>
  {/if}
  {@render children()}
  {#if isGame}
    <div class="awards" aria-live="polite">
      {#key award?.ticket}
        {#if award}<b class="award" data-points={award.points}>{signed(award.points)}</b>{/if}
      {/key}
      {#key bonus?.ticket}
        {#if bonus}
          <p class="row bonus">
            <Sparkles size={18} />{t("play.bonus", { points: bonus.points })}
          </p>
        {/if}
      {/key}
    </div>
  {/if}
</div>

<style>
  .bar {
    position: relative;
    flex: none;
    height: 40px;
    padding: 0 14px;
  }
  .bar:has(.awards) {
    align-self: center;
    width: min(100%, 760px);
  }
  .bar:not(:has(.awards)) {
    border-bottom: 1px solid var(--line);
  }
  b {
    font-weight: 600;
  }
  .score {
    font-size: var(--title);
  }
  progress {
    max-width: 220px;
    min-width: 0;
    overflow: hidden;
    border: 0;
    border-radius: 3px;
    background: var(--hover);
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: none;
  }
  progress::-webkit-progress-value {
    background: var(--accent);
  }
  progress::-moz-progress-bar {
    background: var(--accent);
  }
  .status {
    flex: none;
    gap: 2px;
  }
  .troubled {
    gap: 5px;
    color: var(--caution);
  }
  .awards {
    position: absolute;
    inset: 0 0 auto;
    z-index: 5;
    display: grid;
    justify-items: center;
    pointer-events: none;
  }
  .award,
  .bonus {
    grid-area: 1 / 1;
    align-self: start;
    margin-top: 3px;
    border-radius: 20px;
    background: var(--accent);
    color: var(--on-accent);
    visibility: hidden;
  }
  .award {
    padding: 1px 16px;
    font-size: var(--title);
    font-weight: 700;
    animation: pass 1.1s ease-out;
  }
  .award[data-points="0"] {
    background: var(--hover);
    color: var(--text);
  }
  .award[data-points="-1"] {
    background: var(--danger);
  }
  .bonus {
    max-width: calc(100% - 28px);
    margin-top: 44px;
    padding: 12px 18px;
    background: var(--caution);
    box-shadow: var(--shadow);
    font-size: var(--reading);
    font-weight: 600;
    animation: pass 4.5s ease-out;
  }
  @keyframes pass {
    0%,
    100% {
      visibility: visible;
      scale: var(--from, 0.3);
    }
    8%,
    92% {
      scale: 1;
    }
  }
  @media (prefers-reduced-motion) {
    .awards {
      --from: 1;
    }
  }
</style>
