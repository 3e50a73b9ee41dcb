<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { LOCALE, t } from "../../lib/messages";
  import Bars from "./Bars.svelte";
  import { UNITS, fittingUnit, spansOf, type Unit } from "./spans";

  const { pace, now }: { pace: Schema["PaceFigures"]; now: number } = $props();
  const FORMATS: Record<Unit, Intl.DateTimeFormatOptions> = {
    minute: { timeStyle: "short" },
    hour: { weekday: "short", hour: "numeric" },
    day: { month: "short", day: "numeric" },
  };
  let chosen = $state<Unit>();
  const unit = $derived(chosen ?? fittingUnit(pace, now));
  const format = $derived(new Intl.DateTimeFormat(LOCALE, FORMATS[unit]));
  const spans = $derived(
    spansOf(pace, unit, now).map((own) => ({ ...own, time: format.format(1000 * own.start) })),
  );
  const [work, training] = $derived(
    (["work", "training"] as const).map((key) => spans.reduce((sum, own) => sum + own[key], 0)),
  );
</script>

<div class="row">
  <p class="grow muted">
    <span class="number"><i class="swatch"></i> {t("dashboard.pace.work", { count: work })}</span>
    {#if training}
      <span class="number">
        <i class="swatch dim"></i>
        {t("dashboard.pace.training", { training })}
      </span>
    {/if}
  </p>
  <select aria-label={t("dashboard.pace.unit")} bind:value={() => unit, (own) => (chosen = own)}>
    {#each UNITS as own (own)}<option value={own}>{t(`dashboard.pace.${own}`)}</option>{/each}
  </select>
</div>
<Bars
  label={t("dashboard.pace.bar", {
    time: `${spans[0].time} – ${spans.at(-1)!.time}`,
    work,
    training,
  })}
  bars={spans.map((own) => ({
    bright: own.work,
    dim: own.training,
    title: t("dashboard.pace.bar", { ...own }),
  }))}
  ends={[spans[0].time, spans.at(-1)!.time]}
/>

<style>
  p {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
  }
  i {
    background: var(--accent);
  }
  .dim {
    background: #66707d;
  }
</style>
