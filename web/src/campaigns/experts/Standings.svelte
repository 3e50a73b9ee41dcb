<!-- How many tasks are settled, by whom, and as which classes. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { number, t } from "../../lib/messages";
  import { COLOURS as MAPPED } from "../dashboard/points";
  import { route } from "../route.svelte";
  import ClassNames from "./ClassNames.svelte";

  const { briefing, summary }: { briefing: Schema["Briefing"]; summary: Schema["ResultSummary"] } =
    $props();
  const COLOURS = {
    crowd: MAPPED.settled,
    expert: MAPPED.ruled,
    unclassifiable: "var(--muted)",
    gold: MAPPED.gold,
    doubtful: MAPPED.expert,
    open: "#3a414b",
  };
  const parts = $derived(
    (Object.keys(COLOURS) as (keyof typeof COLOURS)[])
      .map((name) => ({ name, tasks: summary.tasks[name] ?? 0 }))
      .filter(({ tasks }) => tasks),
  );
  const total = $derived(parts.reduce((sum, { tasks }) => sum + tasks, -(summary.tasks.gold ?? 0)));
  const isStopped = $derived(["paused", "closed"].includes(briefing.state));
  const unsettled = $derived((summary.tasks.doubtful ?? 0) + (summary.tasks.open ?? 0));
</script>

<section class="stack" aria-label={t("results.standing")}>
  <div class="row">
    <h2 class="grow">{t("results.settled", { settled: total - unsettled, count: total })}</h2>
    {#if summary.tasks.doubtful || (unsettled && isStopped)}
      <button onclick={() => route.go({ campaign: briefing.id, page: "review" })}>
        {t("results.review")}
      </button>
    {/if}
  </div>
  <div class="bar">
    {#each parts.filter(({ name }) => name !== "gold") as { name, tasks } (name)}
      <i style:flex-grow={tasks} style:background={COLOURS[name]}></i>
    {/each}
  </div>
  <ul>
    {#each parts as { name, tasks } (name)}
      <li>
        <i class="swatch" style:background={COLOURS[name]}></i>
        {t(`results.by.${name}`)} <b class="number">{number(tasks)}</b>
      </li>
    {/each}
  </ul>
  {#if summary.classes.length}
    <details>
      <summary>{t("results.classes")}</summary>
      <ul>
        {#each summary.classes as { code, tasks } (code)}
          <li>
            <ClassNames briefing={{ ...briefing, seasons: [] }} choices={[code]} />
            <b class="number">{number(tasks)}</b>
          </li>
        {/each}
      </ul>
    </details>
  {/if}
  {#if summary.validation && unsettled}<p>
      {t(isStopped ? "results.queued" : "results.unanswered", { count: unsettled })}
    </p>{/if}
</section>

<style>
  section {
    margin-bottom: 10px;
  }
  h2 {
    font-size: var(--title);
  }
  .bar {
    display: flex;
    gap: 2px;
    height: 12px;
    overflow: hidden;
    border-radius: 6px;
  }
  .bar i {
    flex-basis: 3px;
  }
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 20px;
  }
  summary {
    margin-bottom: 4px;
    color: var(--muted);
    cursor: pointer;
  }
</style>
