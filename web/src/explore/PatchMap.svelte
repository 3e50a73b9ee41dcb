<script lang="ts">
  import Grid from "@lucide/svelte/icons/grid-2x2";
  import Maximize from "@lucide/svelte/icons/maximize";
  import ZoomIn from "@lucide/svelte/icons/zoom-in";
  import ZoomOut from "@lucide/svelte/icons/zoom-out";
  import ScaleLine from "ol/control/ScaleLine";
  import { shiftKeyOnly } from "ol/events/condition";
  import { buffer, containsXY, createEmpty, extendXY, isEmpty } from "ol/extent";
  import { DragBox, defaults } from "ol/interaction";
  import Layer from "ol/layer/Layer";
  import TileLayer from "ol/layer/Tile";
  import OpenLayersMap from "ol/Map";
  import "ol/ol.css";
  import XYZ from "ol/source/XYZ";
  import View from "ol/View";
  import { onMount, untrack } from "svelte";
  import Credit from "../components/Credit.svelte";
  import IconButton from "../components/IconButton.svelte";
  import { BYTES, api, data } from "../lib/api";
  import { FAINT } from "../lib/colours";
  import { fitCanvas } from "../lib/dots";
  import { t } from "../lib/messages";
  import { nearestRow } from "../lib/viewport";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";
  import { MarkerPainter, type Markers } from "./markers";

  let { explorer }: { explorer: Explorer } = $props();
  let target: HTMLElement;
  let places = $state.raw(new Float64Array());
  let showsLabels = $state(true);
  const basemap = project.view!.basemap;

  const fills = $derived.by(() => {
    if (!showsLabels || explorer.isBlind) return null;
    const [{ visible, suggested, dataset }, { classes }, { palette }] = [
      explorer,
      explorer.labels.now,
      project,
    ];
    const plain = dataset.scenes ? 0 : 0x9a8f86; // pictures have no imagery around them to show where they are
    return Uint32Array.from(
      visible,
      (shown, row) =>
        shown &&
        (classes[row]
          ? palette[classes[row]]
          : suggested[row]
            ? palette[suggested[row]] | FAINT
            : plain),
    );
  });
  const markers: Markers = $derived({
    places,
    // Labels would hide the ground around the patches that are being judged.
    fills: explorer.pick && explorer.dataset.scenes ? null : fills,
    selected: explorer.isQueue ? null : explorer.selected,
    ringed: [
      ...explorer.focused.slice(0, 200),
      ...(explorer.hover === null ? [] : [explorer.hover]),
    ],
  });

  const view = new View({
    center: [0, 0],
    zoom: 1,
    maxZoom: 23,
    enableRotation: false,
    multiWorld: true,
  });
  const imagery = new XYZ({ maxZoom: 23, transition: 0, wrapX: true });
  const canvas = Object.assign(document.createElement("canvas"), { className: "markers" });
  const painter = new MarkerPainter(canvas);
  const overlay = new Layer({
    render({ size, extent, viewState }) {
      const ratio = fitCanvas(canvas, size[0], size[1]);
      painter.paint(markers, extent![0], extent![3], ratio / viewState.resolution, ratio);
      return canvas;
    },
  });

  function fit(marks: Uint8Array | null, duration = 250) {
    const extent = createEmpty();
    let side = 0;
    for (let row = 0; row < places.length / 3; row++) {
      if (Number.isNaN(places[3 * row]) || (marks && !marks[row])) continue;
      extendXY(extent, places[3 * row], places[3 * row + 1]);
      side = places[3 * row + 2];
    }
    if (!isEmpty(extent))
      view.fit(buffer(extent, side), { padding: [6, 6, 6, 6], minResolution: side / 90, duration });
  }

  function rowAt(place: number[]): number | null {
    const row = nearestRow(places, 3, explorer.visible, place, Infinity);
    if (row === null) return null;
    const away = Math.max(
      Math.abs(places[3 * row] - place[0]),
      Math.abs(places[3 * row + 1] - place[1]),
    );
    return away < Math.max(places[3 * row + 2] / 2, 8 * view.getResolution()!) ? row : null;
  }

  onMount(() => {
    const dragBox = new DragBox({ condition: shiftKeyOnly });
    const base = basemap
      ? [new TileLayer({ source: new XYZ({ url: basemap.url, maxZoom: 19 }) })]
      : [];
    const map = new OpenLayersMap({
      target,
      view,
      layers: [...base, new TileLayer({ source: imagery }), overlay],
      controls: [new ScaleLine()],
      interactions: defaults({ shiftDragZoom: false, keyboard: false }).extend([dragBox]),
    });
    map.on("click", ({ coordinate }) => explorer.point(rowAt(coordinate)));
    map.on(
      "pointermove",
      ({ coordinate, dragging }) => (explorer.hover = dragging ? null : rowAt(coordinate)),
    );
    dragBox.on("boxend", () => {
      const extent = dragBox.getGeometry().getExtent();
      const rows = [...explorer.visible.keys()].filter((row) =>
        containsXY(extent, places[3 * row], places[3 * row + 1]),
      );
      if (rows.length > 200_000) notices.say(t("map.tooMany"), [], true);
      else explorer.select({ kind: "picked", rows });
    });
    data(api.GET("/api/branches/{branch_id}/places", { params: explorer.params, ...BYTES })).then(
      (bytes) => {
        places = new Float64Array(bytes);
        fit(null, 0);
      },
      notices.fail,
    );
    return () => map.setTarget();
  });

  const tiles = $derived(
    `/api/datasets/${explorer.dataset.id}/tiles/{z}/{x}/{y}.png?${explorer.bands.map((band) => `bands=${band}`).join("&")}`,
  );
  $effect(() => imagery.setUrl(tiles));

  $effect(() => {
    void markers;
    overlay.changed();
  });

  // Go to a single patch: close up if it is to be judged, and otherwise only if it is out of sight.
  const single = $derived(explorer.focused.length === 1 ? explorer.focused[0] : null);
  $effect(() => {
    if (single === null || !Number.isFinite(places[3 * single])) return;
    const center = [places[3 * single], places[3 * single + 1]];
    if (untrack(() => explorer.isQueue))
      view.animate({ center, resolution: places[3 * single + 2] / 48, duration: 0 });
    else if (!containsXY(view.calculateExtent(), center[0], center[1]))
      view.animate({ center, duration: 200 });
  });

  const judging = $derived(explorer.isQueue);
  $effect.pre(() => {
    if (!judging) return;
    const [center, resolution] = [view.getCenter(), view.getResolution()];
    return () => view.animate({ center, resolution, duration: 200 });
  });

  // Go to a selection of which nothing is in sight, once it has come to rest.
  $effect(() => {
    if (!explorer.pick || judging) return;
    const timer = setTimeout(() => {
      const [extent, { rows, selected }] = [view.calculateExtent(), explorer];
      if (!rows.some((row) => containsXY(extent, places[3 * row], places[3 * row + 1])))
        fit(selected);
    }, 300);
    return () => clearTimeout(timer);
  });

  const zoom = (step: number) => view.animate({ zoom: view.getZoom()! + step, duration: 150 });
</script>

<div
  class="map"
  bind:this={target}
  role="presentation"
  title={t("map.hint")}
  onpointerleave={() => (explorer.hover = null)}
></div>
<div class="row tight floating">
  <IconButton
    icon={Grid}
    title={t("map.labels")}
    aria-pressed={showsLabels}
    onclick={() => (showsLabels = !showsLabels)}
  />
  <IconButton
    icon={Maximize}
    title={t("map.fit")}
    onclick={() => fit(explorer.rows.length ? explorer.selected : null)}
  />
  <IconButton icon={ZoomIn} title={t("map.closer")} onclick={() => zoom(1)} />
  <IconButton icon={ZoomOut} title={t("map.farther")} onclick={() => zoom(-1)} />
</div>
<Credit />

<style>
  .map,
  .map :global(.markers) {
    position: absolute;
    width: 100%;
    height: 100%;
  }
  .floating {
    position: absolute;
    inset: 8px 8px auto auto;
    padding: 2px;
  }
</style>
