<!-- The pixel's bands at the date shown, over those of the other clear dates. -->
<script lang="ts">
  import { figure, valueAxis, type Axis } from "../lib/charts";
  import { t } from "../lib/messages";
  import type { Profile, Viewer } from "../state/viewer.svelte";
  import Chart from "./Chart.svelte";

  let { viewer, profile }: { viewer: Viewer; profile: Profile } = $props();
  const [THERMAL, MOST_BEHIND] = [3000, 40];

  const all = $derived(viewer.facts?.bands ?? []);
  // Heat is in other units, and far along the axis.
  const light = $derived(all.filter(({ wavelength }) => wavelength && wavelength < THERMAL));
  const isSpectral = $derived(light.length > 1);
  const bands = $derived(
    isSpectral
      ? light.map(({ name, wavelength }) => ({ name, x: wavelength! })).sort((a, b) => a.x - b.x)
      : all.map(({ name }, x) => ({ name, x })),
  );
  const x: Axis = $derived.by(() => {
    const [first, last] = [bands[0].x, bands.at(-1)!.x];
    const [low, high] = [first - (last - first) / 25, last + (last - first) / 25];
    const ticks = isSpectral
      ? valueAxis([low, high], 6).ticks.filter(({ value }) => value >= low && value <= high)
      : bands
          .filter(({ x }) => x % Math.ceil(bands.length / 6) === 0)
          .map(({ name, x }) => ({ value: x, label: name.slice(0, 8) }));
    return { low, high, ticks };
  });

  const curve = (row: number) =>
    bands.flatMap(({ name, x }) => {
      const y = profile.bands[name]?.[row] ?? null;
      const where = isSpectral ? `, ${t("place.nm", { nm: Math.round(x) })}` : "";
      return y === null ? [] : { x, y, title: `${name}${where}: ${figure(y)}` };
    });
  const row = $derived(profile.scenes.indexOf(viewer.scene));
  const dots = $derived(curve(row));
  const behind = $derived.by(() => {
    const clear = [...profile.cloudy.keys()].filter((row) => !profile.cloudy[row]);
    return clear
      .filter((_, place) => place % Math.ceil(clear.length / MOST_BEHIND) === 0)
      .map(curve);
  });
  const y = $derived(valueAxis([0, ...[...dots, ...behind.flat()].map((dot) => dot.y)]));
</script>

<div>
  <div class="row">
    <h3 class="grow">{t(isSpectral ? "place.spectrum" : "place.bands")}</h3>
    <span class="muted">
      {#if row < 0}{t("place.noDataThen")}
      {:else if profile.cloudy[row]}{t("place.cloudyThen")}
      {:else if isSpectral}{t("place.wavelength")}{/if}
    </span>
  </div>
  <Chart label={t("place.spectrum")} {x} {y} {dots} {behind} plain={profile.cloudy[row]} />
</div>
