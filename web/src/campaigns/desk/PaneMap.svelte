<!-- A pane's picture, with the plot, the drawings, scale and north. -->
<script lang="ts">
  import Navigation from "@lucide/svelte/icons/navigation-2";
  import Plus from "@lucide/svelte/icons/plus";
  import ScaleLine from "ol/control/ScaleLine";
  import { defaults } from "ol/interaction";
  import VectorLayer from "ol/layer/Vector";
  import OpenLayersMap from "ol/Map";
  import "ol/ol.css";
  import VectorSource from "ol/source/Vector";
  import { onMount, untrack } from "svelte";
  import { figure } from "../../lib/charts";
  import { t } from "../../lib/messages";
  import { shortcut } from "./keys";
  import { DRAWING_STYLE, drawingOf, goHome, layerOf, type Camera } from "./maps";
  import type { Pane, Sitting } from "./sitting.svelte";

  interface Props {
    sitting: Sitting;
    pane: Pane;
    camera: Camera;
    label: string;
  }
  const { sitting, pane, camera, label }: Props = $props();
  const MOVES: Record<string, number[]> = {
    arrowleft: [-1, 0],
    arrowright: [1, 0],
    arrowup: [0, 1],
    arrowdown: [0, -1],
  };
  let target: HTMLElement;
  let loading = $state(false);
  let failed = $state(false);
  const { outlook, scene } = $derived(pane);
  const empty = $derived(outlook && !outlook.captures.length);

  const drawing = new VectorSource();
  const map = new OpenLayersMap({
    layers: [new VectorLayer({ source: drawing, style: DRAWING_STYLE, zIndex: 1 })],
    controls: [],
    interactions: defaults({ keyboard: false, doubleClickZoom: false }),
  });
  map.on("click", ({ coordinate }) => sitting.add(pane, camera.fromMap(coordinate)));
  map.on(["loadstart", "loadend"], ({ type }) => (loading = type === "loadstart"));

  onMount(() => {
    map.setView(camera.view);
    map.setTarget(target);
    if (outlook) map.addControl(new ScaleLine());
    if (!camera.view.get("placed")) goHome(camera, map.getSize());
    camera.view.set("placed", true);
    return () => map.dispose();
  });

  $effect(() => {
    void [outlook, scene];
    failed = false;
    if (empty) return;
    const shown = untrack(() => pane);
    let gone = false; // a tile may arrive after its task, or its date, has left the screen
    const layer = layerOf(sitting.sight, shown, camera, (came) => {
      if (gone) return;
      if (came) sitting.see(shown.outlook?.name || shown.key, shown.captured);
      else failed = true;
    });
    map.addLayer(layer);
    return () => {
      gone = true;
      map.removeLayer(layer)?.dispose();
    };
  });

  $effect(() => {
    const marks = [...sitting.marks, ...(sitting.draft ? [sitting.draft] : [])];
    const own = marks.filter((mark) => !mark.pane.outlook === !outlook);
    drawing.clear();
    drawing.addFeatures(drawingOf(camera, own));
  });

  function onkeydown(event: KeyboardEvent) {
    const [key, { view }] = [shortcut(event) ?? "", camera];
    const step = (event.shiftKey ? 2 : sitting.tool ? 20 : 60) * view.getResolution()!;
    if (key in MOVES) view.adjustCenter(MOVES[key].map((way) => way * step));
    else if (key === " ") sitting.add(pane, camera.fromMap(view.getCenter()!));
    else return;
    event.preventDefault();
  }
</script>

<!-- A map takes the arrow keys itself, which is what the role 'application' is for. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  class={["frame", { drawing: sitting.tool }]}
  role="application"
  tabindex="0"
  aria-label={label}
  data-tiles
  aria-busy={loading}
  {onkeydown}
>
  <div class="map" bind:this={target}></div>
  {#if outlook}
    <span class="over north" role="img" aria-label={t("desk.north")}>
      <Navigation size={13} fill="currentColor" />N
    </span>
  {/if}
  <span class="cross"><Plus size={30} strokeWidth={1.2} /></span>
  {#if empty || failed}
    <p class="over notice" role="status">{t(empty ? "desk.noImagery" : "desk.failed")}</p>
  {/if}
  {#if outlook?.credit}<span class="over corner">{outlook.credit}</span>{/if}
  {#if outlook?.ramp}
    {const { low, high, colours } = $derived(outlook.ramp)}
    <span class="over corner row number">
      {figure(low)}<i style:background="linear-gradient(90deg, {colours})"></i>{figure(high)}
      {outlook.look === "elevation" ? "m" : ""}
    </span>
  {/if}
</div>

<style>
  .frame {
    position: relative;
    flex: 1;
    min-height: 0;
    overflow: hidden;
  }
  .map,
  .frame:focus-visible::before {
    position: absolute;
    inset: 0;
  }
  .frame:focus-visible::before {
    z-index: 1;
    border: 2px solid var(--accent);
    content: "";
    pointer-events: none;
  }
  .drawing {
    cursor: crosshair;
  }
  .over,
  .cross {
    position: absolute;
    pointer-events: none;
  }
  .over,
  .frame :global(.ol-scale-line) {
    padding: 3px 6px;
    border-radius: 5px;
    background: #0c0e11d9;
    font-size: 11px;
    pointer-events: none;
  }
  .north {
    top: 8px;
    right: 8px;
    display: grid;
    justify-items: center;
    font-weight: 600;
  }
  .corner {
    right: 8px;
    bottom: 8px;
    max-width: calc(100% - 170px);
  }
  .notice {
    top: 8px;
    left: 8px;
    max-width: calc(100% - 56px);
    font-size: var(--body);
  }
  .cross {
    top: 50%;
    left: 50%;
    display: none;
    filter: drop-shadow(0 0 1px #000);
    translate: -50% -50%;
  }
  .drawing:focus-visible .cross {
    display: flex;
  }
  i {
    width: 50px;
    height: 7px;
    border-radius: 4px;
  }
</style>
