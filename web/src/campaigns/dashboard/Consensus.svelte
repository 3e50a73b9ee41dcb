<!-- The classes that tasks have, and how sure the crowd's labels are. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { css, lifted, parse } from "../../lib/colours";
  import { number, t } from "../../lib/messages";
  import Bars from "./Bars.svelte";
  import { whole } from "./wording";

  interface Props {
    legend: Schema["Briefing"]["legend"];
    tasks: Schema["TaskFigures"];
    threshold: number;
  }
  const { legend, tasks, threshold }: Props = $props();
  const most = $derived(Math.max(...tasks.classes.map((own) => own.settled + own.leading)));
  const bars = $derived(
    tasks.confidence.map((count, place, { length }) => {
      const [low, high] = [place / length, (place + 1) / length];
      const title = t("dashboard.confidence.bar", { low: whole(low), high: whole(high), count });
      return (low + high) / 2 > threshold
        ? { bright: count, dim: 0, title }
        : { bright: 0, dim: count, title };
    }),
  );
</script>

{#if tasks.classes.length}
  <table>
    <thead class="muted">
      <tr>
        <th colspan="2">{t("dashboard.class")}</th>
        <th class="number">{t("dashboard.standing.settled")}</th>
        <th class="number" title={t("dashboard.leading.hint")}>{t("dashboard.leading")}</th>
      </tr>
    </thead>
    <tbody>
      {#each tasks.classes as { code, settled, leading } (code)}
        {const entry = $derived(legend.find((own) => own.code === code)!)}
        <tr>
          <th scope="row" class="clip" title={entry.name}>{entry.name}</th>
          <td class="bar" style:color={css(lifted(parse(entry.colour!)))}>
            <i style:width="{(100 * settled) / most}%"></i><i
              style:width="{(100 * leading) / most}%"
            ></i>
          </td>
          <td class="number">{number(settled)}</td>
          <td class="number muted">{number(leading)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if tasks.unclassifiable}
    <p class="muted">{t("dashboard.unclassifiable", { count: tasks.unclassifiable })}</p>
  {/if}
  <p>{t("dashboard.confidence", { threshold: whole(threshold) })}</p>
  <Bars label={t("dashboard.by.confidence")} {bars} ends={[whole(0), whole(1)]} />
  <p class={tasks.calibrated ? "muted" : "warning"}>
    {t(tasks.calibrated ? "dashboard.calibrated" : "dashboard.uncalibrated")}
  </p>
{:else}
  <p class="muted">{t("dashboard.noLabels")}</p>
{/if}

<style>
  table {
    width: 100%;
    border-collapse: collapse;
  }
  th,
  td {
    padding: 2px 0;
    font-weight: 400;
    text-align: left;
  }
  .clip {
    max-width: 130px;
    padding-right: 10px;
  }
  .number {
    padding-left: 10px;
    text-align: right;
  }
  .bar {
    width: 40%;
    white-space: nowrap;
  }
  i {
    display: inline-block;
    height: 9px;
    background: currentColor;
  }
  i + i {
    opacity: 0.35;
  }
  .warning {
    color: #f0c674;
    font-size: var(--small);
  }
</style>
