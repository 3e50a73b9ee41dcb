<!-- Every task, by where it stands, its class or its confidence. The key hides and shows them. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { confidenceColour, css, lifted, parse } from "../../lib/colours";
  import { number, t } from "../../lib/messages";
  import { route } from "../route.svelte";
  import { Kept } from "./kept.svelte";
  import type { Live } from "./live.svelte";
  import PointMap from "./PointMap.svelte";
  import { COLOURS, STANDINGS } from "./points";
  import TaskCard from "./TaskCard.svelte";
  import { whole } from "./wording";

  const { briefing, live }: { briefing: Schema["Briefing"]; live: Live } = $props();
  const COLOURINGS = ["state", "class", "confidence"] as const;
  const EDGES = [0, 50, 70, 85, 95, 100];
  const by = new Kept("colouring", route.place.campaign!);
  const colouring = $derived(COLOURINGS.find((own) => own === by.value) ?? "state");
  let hidden = $state.raw<number[]>([]);
  let wantsGrid = $state(false);
  const chosen = $derived(route.place.case);
  const choose = (id?: number) => route.go({ ...route.place, case: id }, true);

  // The two come apart, so one may be ahead just after tasks were added.
  const isReady = $derived(live.places && live.places.ids.length === live.states?.standings.length);
  const [places, states] = $derived([live.places!, live.states!]);
  const placed = $derived(places.ids.length - places.placeless);
  const onGround = $derived(placed > 0 && !(wantsGrid && places.placeless));

  const scheme = $derived.by(() => {
    const none = { name: t("dashboard.noLabel"), colour: parse(COLOURS.unrated) };
    if (colouring === "state") {
      const entries = STANDINGS.map((own) => ({
        name: t(`dashboard.standing.${own}`),
        colour: parse(COLOURS[own]),
      }));
      return { keys: states.standings, entries };
    }
    if (colouring === "class") {
      const entries = briefing.legend.map((own) => ({
        ...own,
        colour: lifted(parse(own.colour!)),
      }));
      return { keys: states.classes, entries: [none, ...entries] };
    }
    const entries = EDGES.slice(1).map((high, n) => ({
      name: `${EDGES[n]}–${whole(high / 100)}`,
      colour: lifted(confidenceColour(30 + 17.5 * n)),
    }));
    const bin = (percent: number) => EDGES.findIndex((edge) => edge > Math.min(percent, 99));
    const keys = states.percents.map((percent, row) => states.classes[row] && bin(percent));
    return { keys, entries: [none, ...entries] };
  });

  const drawing = $derived.by(() => {
    const [points, { keys, entries }, off] = [
      onGround ? places.ground : places.grid,
      scheme,
      hidden,
    ];
    const [visible, counts] = [new Uint8Array(keys.length), entries.map(() => 0)];
    for (let row = 0; row < keys.length; row++) {
      if (Number.isNaN(points[2 * row])) continue;
      counts[keys[row]]++;
      visible[row] = Number(!off.includes(keys[row]));
    }
    return { points, keys, palette: entries.map(({ colour }) => colour), visible, counts };
  });
  const selected = $derived(
    chosen && places.ids.includes(chosen) ? places.ids.indexOf(chosen) : null,
  );

  const toggle = (key: number) =>
    (hidden = hidden.includes(key) ? hidden.filter((own) => own !== key) : [...hidden, key]);

  function move(step: 1 | -1) {
    const { visible } = drawing;
    const next =
      step > 0 ? visible.indexOf(1, selected! + 1) : visible.subarray(0, selected!).lastIndexOf(1);
    choose(places.ids[next < 0 ? (step > 0 ? visible.indexOf(1) : visible.lastIndexOf(1)) : next]);
  }
</script>

{#if isReady}
  {#key onGround}
    <PointMap
      {drawing}
      {onGround}
      imagery={live.outline!.imagery}
      {selected}
      select={(row) => choose(row === null ? undefined : places.ids[row])}
    />
  {/key}
  <div class="row tight floating tools">
    <select
      aria-label={t("dashboard.by")}
      bind:value={() => colouring, (own) => ((by.value = own), (hidden = []))}
    >
      {#each COLOURINGS as own (own)}<option value={own}>{t(`dashboard.by.${own}`)}</option>{/each}
    </select>
    {#if placed && places.placeless}
      <button
        class="quiet"
        aria-pressed={wantsGrid}
        onclick={() => ((wantsGrid = !wantsGrid), choose())}
      >
        {t("dashboard.placeless", { count: places.placeless })}
      </button>
    {:else if !placed}
      <span class="muted wide-only">{t("dashboard.grid")}</span>
    {/if}
  </div>
  <div class="floating key" role="group" aria-label={t("dashboard.key")}>
    {#each scheme.entries as { name, colour }, key (key)}
      {#if drawing.counts[key]}
        <label class="row" style:--colour={css(colour)}>
          <input type="checkbox" checked={!hidden.includes(key)} onchange={() => toggle(key)} />
          {name} <span class="muted number">{number(drawing.counts[key])}</span>
        </label>
      {/if}
    {/each}
  </div>
  {#if selected !== null}
    <TaskCard
      {briefing}
      id={chosen!}
      standing={STANDINGS[states.standings[selected]]}
      label={briefing.legend[states.classes[selected] - 1]?.name}
      percent={states.percents[selected]}
      version={live.pulse!.made.states}
      {move}
      close={() => choose()}
    />
  {/if}
{:else}
  <p class="muted" role="status">{t("dashboard.working")}</p>
{/if}

<style>
  p {
    position: absolute;
    inset: 0;
    display: grid;
    place-items: center;
  }
  .tools {
    position: absolute;
    inset: 8px auto auto 8px;
    padding: 2px;
  }
  .tools span {
    padding: 0 8px;
  }
  .key {
    position: absolute;
    inset: auto auto 8px 8px;
    display: flex;
    flex-wrap: wrap;
    max-width: calc(100% - 16px);
    max-height: 30%;
    overflow: auto;
  }
  label {
    gap: 6px;
    min-height: 26px;
    padding: 0 7px;
    cursor: pointer;
  }
  input[type="checkbox"] {
    width: 12px;
    height: 12px;
    border: 2px solid var(--colour);
    border-radius: 50%;
    outline-offset: 2px;
    appearance: none;
  }
  input:checked {
    background: var(--colour);
  }
  label:not(:has(:checked)) {
    color: var(--muted);
    text-decoration: line-through;
  }
  @media (max-width: 900px) {
    label {
      padding: 0 5px;
      font-size: var(--small);
    }
  }
</style>
