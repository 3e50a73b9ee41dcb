<!-- The spectral curve, and NDVI over rainfall on one axis of time. -->
<script lang="ts">
  import Chart from "../../imagery/Chart.svelte";
  import type { Schema } from "../../lib/api";
  import { day, figure, timeAxis, twoYears, valueAxis, type Dot } from "../../lib/charts";
  import { LOCALE, t } from "../../lib/messages";
  import type { Layout, Pane, Sitting } from "./sitting.svelte";
  import { dateOf } from "./words";

  interface Props {
    curves: Schema["Curves"];
    sitting: Sitting;
    layout: Layout;
    panes: Pane[];
    title: string;
  }
  const { curves, sitting, layout, panes, title }: Props = $props();
  const { wavelengths, spectra, ndvi, rain, monthly } = $derived(curves);
  const MOST_BEHIND = 40;
  const month = new Intl.DateTimeFormat(LOCALE, {
    month: "short",
    year: "numeric",
    timeZone: "UTC",
  });

  const isOwn = ({ key }: Pane) => ["true-colour", "false-colour", "infrared"].includes(key);
  const imagery = $derived(sitting.spread.views.find(({ key }) => key === "true-colour"));
  const scene = $derived(panes.find(isOwn)?.scene ?? imagery?.first);
  const captured = $derived(imagery?.captures.find((own) => own.scene === scene)?.captured ?? "");
  const spectrum = $derived(spectra?.find((own) => own.scene === scene));

  const curve = ({ values }: Schema["Spectrum"]): Dot[] =>
    values.flatMap((y, band) => {
      const x = wavelengths[band] ?? band + 1;
      const name = wavelengths.length ? `${Math.round(x)} nm` : t("desk.band", { number: x });
      return y === null ? [] : { x, y, title: `${name}: ${figure(y)}` };
    });
  const behind = $derived.by(() => {
    const clear = spectra?.filter(({ cloudy }) => !cloudy) ?? [];
    return clear.filter((_, at) => at % Math.ceil(clear.length / MOST_BEHIND) === 0).map(curve);
  });
  // Without zero, a steady place would look as if it had changed much.
  const fromZero = (dots: { y: number }[], most: number) =>
    valueAxis([0, ...dots.map(({ y }) => y)], most);

  function bandAxis(dots: Dot[]) {
    const [first, last] = [Math.min, Math.max].map((end) => end(...dots.map(({ x }) => x)));
    const margin = (last - first) / 25 || 1;
    const [low, high] = [first - margin, last + margin];
    const { ticks } = valueAxis([low, high], 6);
    const fits = (value: number) => value >= low && value <= high && Number.isInteger(value);
    return { low, high, ticks: ticks.filter(({ value }) => fits(value)) };
  }

  const timeOf = (iso: string) => Date.parse(iso.split("/")[0]);
  const now = $derived(timeOf(captured) || undefined);
  const spans = $derived.by(() => {
    const readings = ndvi?.length ? ndvi : (rain ?? []);
    if (!readings.length) return [];
    const whole = [timeOf(readings[0].day), timeOf(readings.at(-1)!.day)] as const;
    const short = twoYears(...whole, Math.max(whole[0], now ?? whole[1]));
    const both = [["short", short] as const, ["long", whole] as const];
    return short[1] - short[0] < whole[1] - whole[0] ? both : [["whole", whole] as const];
  });

  const dotsOf = (readings: Schema["Reading"][], [low, high]: readonly number[], wet = false) =>
    readings.flatMap(({ day: iso, value, cloudy }): Dot | [] => {
      const x = timeOf(iso);
      if (x < low || x > high) return [];
      const note = wet ? " mm" : cloudy ? `, ${t("desk.cloudy")}` : "";
      const title = `${wet && monthly ? month.format(x) : day(iso)}: ${figure(value)}${note}`;
      return { x, y: value, cloudy, title, scene: x };
    });

  /** Turn the views of the main imagery to the date nearest a time. */
  function goTo(time: number) {
    const away = (own: Schema["Capture"]) => Math.abs(timeOf(own.captured) - time);
    const nearest = imagery?.captures.toSorted((a, b) => away(a) - away(b))[0];
    for (const [place, pane] of panes.entries())
      if (isOwn(pane) && nearest) layout.wishes[place] = { key: pane.key, scene: nearest.scene };
  }

  $effect(() => {
    if (spectrum) sitting.see("spectral-curve", captured);
    for (const [name, readings] of Object.entries({ ndvi, rain }))
      if (readings?.length) sitting.see(name, `${readings[0].day}/${readings.at(-1)!.day}`);
  });
</script>

{#snippet heading(name: string, note = "")}
  <div class="row">
    <h2 class="number">{name}</h2>
    <span class="muted grow clip">{note}</span><span class="muted clip">{title}</span>
  </div>
{/snippet}

<div class="curves">
  {#if spectra}
    <div>
      {#if spectrum && imagery}
        {const dots = $derived(curve(spectrum))}
        {const all = $derived([...dots, ...behind.flat()])}
        {const cloudy = $derived(spectrum.cloudy ? `, ${t("desk.cloudy")}` : "")}
        {@render heading(t("desk.spectrum"), dateOf(imagery, captured) + cloudy)}
        <Chart
          label={t("desk.spectrum")}
          x={bandAxis(all)}
          y={fromZero(all, 4)}
          {dots}
          {behind}
          height={168}
          plain={spectrum.cloudy}
        />
        <p class="muted axis">{t(wavelengths.length ? "desk.wavelength" : "desk.bands")}</p>
      {:else}
        {@render heading(t("desk.spectrum"))}
        <p class="muted">{t("desk.noValues")}</p>
      {/if}
    </div>
  {/if}
  {#each spans as [span, ends] (span)}
    {const x = $derived(timeAxis(ends[0], ends[1]))}
    {const name = $derived(t(`desk.span.${span}`, { name: ndvi ? "NDVI" : t("desk.rain") }))}
    <div>
      {@render heading(name, ndvi?.some(({ cloudy }) => cloudy) ? t("desk.hollow") : "")}
      {#if ndvi?.length}
        {const dots = $derived(dotsOf(ndvi, [x.low, x.high]))}
        <Chart
          label={name}
          {x}
          y={fromZero(dots, 4)}
          {dots}
          {now}
          height={rain ? 104 : 168}
          choose={goTo}
        />
      {:else if ndvi}
        <p class="muted">{t("desk.noValues")}</p>
      {/if}
      {#if rain}
        {const dots = $derived(dotsOf(rain, [x.low, x.high], true))}
        <Chart
          label={t("desk.rain")}
          {x}
          y={fromZero(dots, 1)}
          {dots}
          {now}
          height={60}
          plain
          bars
        />
        <p class="muted axis">
          {t(!dots.length ? "desk.noRain" : monthly ? "desk.rainMonthly" : "desk.rainEach")}
        </p>
      {/if}
    </div>
  {:else}
    {#if ndvi || rain}
      <div>
        {@render heading(ndvi ? "NDVI" : t("desk.rain"))}
        <p class="muted">{t("desk.noValues")}</p>
      </div>
    {/if}
  {/each}
</div>

<style>
  .curves {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(280px, 1fr));
    gap: 12px 20px;
  }
  .curves > div {
    min-width: 0;
    max-width: 640px;
  }
  .axis {
    text-align: center;
  }
</style>
