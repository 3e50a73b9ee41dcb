<!-- Up to a million dots over the campaign's imagery or, off the ground, on a grid. -->
<script lang="ts">
  import Maximize from "@lucide/svelte/icons/maximize";
  import ZoomIn from "@lucide/svelte/icons/zoom-in";
  import ZoomOut from "@lucide/svelte/icons/zoom-out";
  import ScaleLine from "ol/control/ScaleLine";
  import { buffer, containsXY, createEmpty, extendXY, isEmpty } from "ol/extent";
  import { defaults } from "ol/interaction";
  import Layer from "ol/layer/Layer";
  import TileLayer from "ol/layer/Tile";
  import OpenLayersMap from "ol/Map";
  import "ol/ol.css";
  import { fromLonLat } from "ol/proj";
  import XYZ from "ol/source/XYZ";
  import View from "ol/View";
  import { onMount, untrack } from "svelte";
  import Credit from "../../components/Credit.svelte";
  import IconButton from "../../components/IconButton.svelte";
  import { api, data } from "../../lib/api";
  import { Dots, fitCanvas } from "../../lib/dots";
  import { t } from "../../lib/messages";
  import { nearestRow } from "../../lib/viewport";
  import { notices } from "../../state/notices.svelte";
  import { project } from "../../state/project.svelte";
  import { CELL, drawPoints, type Drawing } from "./points";

  interface Props {
    drawing: Drawing;
    onGround: boolean;
    imagery: number | null;
    selected: number | null;
    select: (row: number | null) => void;
  }
  const { drawing, onGround, imagery, selected, select }: Props = $props();
  let target: HTMLElement;
  let dots: Dots | undefined;
  const view = new View({
    center: [0, 0],
    zoom: 1,
    maxZoom: 21,
    enableRotation: false,
    multiWorld: true,
  });
  const canvas = Object.assign(document.createElement("canvas"), { className: "dots" });
  const scene = new TileLayer({ opacity: 0.8 });
  const placeOf = (row: number) => [...drawing.points.subarray(2 * row, 2 * row + 2)];

  const overlay = new Layer({
    render({ size, extent, viewState: { resolution } }) {
      const [ratio, context] = [fitCanvas(canvas, size[0], size[1]), canvas.getContext("2d")!];
      const fixed = onGround ? undefined : Math.max(0.6, (0.4 * CELL) / resolution);
      const radius = drawPoints((dots = Dots.for(canvas, dots)), drawing, extent!, ratio, fixed);
      dots.show(context);
      if (selected === null) return canvas;
      const [[x, y], scale] = [placeOf(selected), ratio / resolution];
      context.beginPath();
      context.arc((x - extent![0]) * scale, (extent![3] - y) * scale, radius + 6 * ratio, 0, 7);
      for (const [strokeStyle, width] of [
        ["#000", 5],
        ["#fff", 2],
      ] as const)
        Object.assign(context, { strokeStyle, lineWidth: width * ratio }).stroke();
      return canvas;
    },
  });

  function fit(duration = 250) {
    const [extent, { points }] = [createEmpty(), drawing];
    for (let at = 0; at < points.length; at += 2)
      if (!Number.isNaN(points[at])) extendXY(extent, points[at], points[at + 1]);
    const padding = target.clientWidth < 600 ? [50, 10, 90, 10] : [56, 24, 64, 24];
    if (!isEmpty(extent)) view.fit(buffer(extent, CELL), { padding, minResolution: 2.5, duration });
  }

  /** The clearest date, in its usual colours. */
  async function showImagery(entry_id: number) {
    const facts = await data(
      api.GET("/api/imagery/{entry_id}", { params: { path: { entry_id } } }),
    );
    const covers = facts.scenes.map(({ cloud }) => cloud ?? 0);
    const bands = (Object.values(facts.combinations)[0] ?? []).map((band) => ["bands", band]);
    const query = new URLSearchParams([...bands, ["v", facts.revision]]);
    const tiles = `/api/imagery/${entry_id}/scenes/${covers.lastIndexOf(Math.min(...covers))}/tiles`;
    const [west, south, east, north] = facts.bounds;
    if (west < east) scene.setExtent([...fromLonLat([west, south]), ...fromLonLat([east, north])]);
    scene.setSource(new XYZ({ url: `${tiles}/{z}/{x}/{y}.png?${query}`, maxZoom: 21 }));
  }

  const nearest = (place: number[], pixels: number) =>
    nearestRow(drawing.points, 2, drawing.visible, place, pixels * view.getResolution()!);

  onMount(() => {
    const basemap = onGround && project.view?.basemap;
    const base = basemap ? [new XYZ({ url: basemap.url, maxZoom: 19 })] : [];
    const map = new OpenLayersMap({
      target,
      view,
      layers: [...base.map((source) => new TileLayer({ source, opacity: 0.6 })), scene, overlay],
      controls: onGround ? [new ScaleLine()] : [],
      // On a phone the page scrolls past the map, until the map has been tapped.
      interactions: defaults({ onFocusOnly: innerWidth <= 900 }),
    });
    map.on("click", ({ coordinate }) => select(nearest(coordinate, 18)));
    if (onGround && imagery !== null) showImagery(imagery).catch(notices.fail);
    fit(0);
    return () => map.setTarget();
  });

  $effect(() => (void [drawing, selected], overlay.changed()));
  $effect(() => {
    if (selected === null) return;
    const [x, y] = untrack(() => placeOf(selected));
    if (!Number.isNaN(x) && !containsXY(view.calculateExtent(), x, y))
      view.animate({ center: [x, y], duration: 200 });
  });

  function onkeydown({ key }: KeyboardEvent) {
    if (key === "Enter") select(nearest(view.getCenter()!, Infinity));
    if (key === "Escape") select(null);
  }
  const zoom = (step: number) => view.animate({ zoom: view.getZoom()! + step, duration: 150 });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  class="points"
  bind:this={target}
  role="application"
  aria-label={t("dashboard.map")}
  tabindex="0"
  {onkeydown}
></div>
<div class="row tight floating">
  <IconButton icon={Maximize} title={t("dashboard.map.fit")} onclick={() => fit()} />
  <IconButton icon={ZoomIn} title={t("map.closer")} onclick={() => zoom(1)} />
  <IconButton icon={ZoomOut} title={t("map.farther")} onclick={() => zoom(-1)} />
  {#if onGround}<span class="muted" title={t("map.north")}>↑{t("map.n")}</span>{/if}
</div>
{#if onGround && project.view}<Credit />{/if}

<style>
  .points,
  .points :global(.dots) {
    position: absolute;
    width: 100%;
    height: 100%;
  }
  .points {
    cursor: pointer;
  }
  .points:focus-visible::after {
    position: absolute;
    inset: 0;
    display: grid;
    place-items: center;
    border: 2px solid var(--accent);
    font-size: 28px;
    content: "+";
    pointer-events: none;
  }
  .points :global(.ol-scale-line) {
    inset: 54px 10px auto auto;
  }
  .floating {
    position: absolute;
    inset: 8px 8px auto auto;
    padding: 2px;
  }
  span {
    padding: 0 6px;
  }
</style>
