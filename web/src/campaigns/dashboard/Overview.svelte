<!-- The map of tasks, and beside it the campaign in figures. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { number, t } from "../../lib/messages";
  import Card from "./Card.svelte";
  import Consensus from "./Consensus.svelte";
  import type { Live } from "./live.svelte";
  import Pace from "./Pace.svelte";
  import { COLOURS, type Standing } from "./points";
  import StepList from "./StepList.svelte";
  import { nextSteps } from "./steps";
  import TaskMap from "./TaskMap.svelte";
  import { range, rough, whole } from "./wording";

  interface Props {
    briefing: Schema["Briefing"];
    live: Live;
    showPeople: () => void;
  }
  const { briefing, live, showPeople }: Props = $props();
  const [pulse, outline] = $derived([live.pulse!, live.outline!]);
  const hasTasks = $derived(Boolean(outline.uses.work || outline.uses.gold));
  const counts = $derived(
    (Object.keys(COLOURS) as Standing[])
      .map((name) => ({ name, count: live.tasks?.standings[name] ?? 0 }))
      .filter(({ name, count }) => count && name !== "gold"),
  );
  const total = $derived(counts.reduce((sum, { count }) => sum + count, 0));
  const done = $derived((live.tasks?.standings.settled ?? 0) + (live.tasks?.standings.ruled ?? 0));
  const steps = $derived(nextSteps(live, showPeople));
  const STAGES = [
    "joined",
    "held",
    "lesson",
    "practice",
    "test",
    "exam",
    "failed",
    "work",
  ] as const;

  function effort(seconds: number): string {
    return seconds < 5400
      ? t("dashboard.effort.minutes", { count: Math.ceil(seconds / 60) })
      : t("dashboard.effort.hours", { hours: rough(seconds / 3600) });
  }
</script>

{#snippet figure(value: string, name: string, detail = "")}
  <div>
    <dt class="muted">{name}</dt>
    <dd class="number"><b>{value}</b> <span class="muted">{detail}</span></dd>
  </div>
{/snippet}

<div class={["overview", { plain: !hasTasks }]}>
  {#if hasTasks}<div class="map"><TaskMap {briefing} {live} /></div>{/if}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls) -->
  <div class="cards" role="group" aria-label={t("dashboard.figures")} tabindex="0">
    <section class="stack" aria-label={t("dashboard.now")}>
      <dl>
        {@render figure(number(pulse.answers), t("dashboard.answers"))}
        {@render figure(number(pulse.people), t("dashboard.people"))}
        {@render figure(number(pulse.active), t("dashboard.active"))}
      </dl>
      {#if outline.cycles || outline.has_exam}
        <p class="muted">
          {STAGES.filter((own) => pulse.stages[own])
            .map((own) => `${t(`dashboard.stage.${own}`)}: ${number(pulse.stages[own])}`)
            .join(" · ")}
        </p>
      {/if}
    </section>
    {#if hasTasks}
      <Card title={t("dashboard.progress")} {live} digest="tasks">
        {const { least, likely } = $derived(live.tasks!)}
        <p>{t("dashboard.done", { done, count: total })}</p>
        <div class="shares" aria-hidden="true">
          {#each counts as { name, count } (name)}
            <span
              style:flex={count}
              style:background={COLOURS[name]}
              title="{t(`dashboard.standing.${name}`)}: {number(count)}"
            ></span>
          {/each}
        </div>
        {#if least && live.pulse!.state !== "closed"}
          <p class="muted">
            {t("dashboard.needed", { count: least, likely: rough(likely) })}
            {#if live.crowd?.seconds}{effort(likely * live.crowd.seconds)}{/if}
          </p>
        {/if}
      </Card>
    {/if}
    {#if steps.length}
      <Card title={t("dashboard.steps")} {live}><StepList {steps} most={2} /></Card>
    {/if}
    <Card title={t("dashboard.pace")} {live} digest="pace">
      <Pace pace={live.pace!} now={pulse.now} />
    </Card>
    {#if hasTasks}
      <Card title={t("dashboard.consensus")} {live} digest="tasks">
        <Consensus legend={briefing.legend} tasks={live.tasks!} threshold={outline.threshold} />
      </Card>
      <Card title={t("dashboard.crowd")} {live} digest="crowd">
        {const { kappa } = $derived(live.crowd!)}
        <dl class="pairs">
          {#each ["gold", "majority", "itself"] as const as name (name)}
            {const share = $derived(live.crowd![name])}
            {@render figure(
              share ? whole(share[0]) : "–",
              t(`dashboard.with.${name}`),
              share ? range(share) : "",
            )}
          {/each}
          {@render figure(
            kappa?.[0].toFixed(2) ?? "–",
            t("dashboard.kappa"),
            kappa
              ? t("dashboard.range", { low: kappa[1].toFixed(2), high: kappa[2].toFixed(2) })
              : "",
          )}
        </dl>
        <p class="muted">{t("dashboard.crowd.hint")}</p>
      </Card>
    {/if}
  </div>
</div>

<style>
  .overview {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .map {
    position: relative;
    flex: 1;
    min-width: 0;
  }
  .cards {
    width: 410px;
    overflow: auto;
    border-left: 1px solid var(--line);
    background: var(--panel);
  }
  .plain .cards {
    width: 640px;
    margin: 0 auto;
    border-right: 1px solid var(--line);
  }
  section {
    padding: 14px 16px;
    border-bottom: 1px solid var(--line);
  }
  dl {
    display: flex;
    gap: 10px 16px;
    justify-content: space-between;
  }
  .pairs {
    display: grid;
    grid-template-columns: 1fr 1fr;
  }
  b {
    font-size: var(--title);
    font-weight: 600;
  }
  .shares {
    display: flex;
    gap: 1px;
    height: 10px;
    overflow: hidden;
    border-radius: 5px;
  }
  @media (max-width: 900px) {
    .overview {
      flex-direction: column;
      overflow: auto;
    }
    .map {
      flex: none;
      height: 56dvh;
    }
    .cards,
    .plain .cards {
      flex: none;
      width: 100%;
      border: 0;
    }
  }
</style>
