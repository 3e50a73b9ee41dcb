<script lang="ts">
  import ScaleLine from "ol/control/ScaleLine";
  import { getArea, getIntersection } from "ol/extent";
  import Feature from "ol/Feature";
  import { Point, Polygon } from "ol/geom";
  import { defaults } from "ol/interaction";
  import TileLayer from "ol/layer/Tile";
  import VectorLayer from "ol/layer/Vector";
  import OpenLayersMap from "ol/Map";
  import "ol/ol.css";
  import { fromLonLat, toLonLat } from "ol/proj";
  import VectorSource from "ol/source/Vector";
  import XYZ from "ol/source/XYZ";
  import View from "ol/View";
  import { onMount, untrack } from "svelte";
  import Credit from "../components/Credit.svelte";
  import { t } from "../lib/messages";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";
  import type { Place, Viewer } from "../state/viewer.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  let target: HTMLElement;
  let loading = $state(false);
  const basemap = project.view!.basemap;

  const view = new View({ center: [0, 0], zoom: 1, maxZoom: 23, enableRotation: false });
  const imagery = new TileLayer();
  const marks = new VectorSource();
  const [outlines, rings] = [
    new VectorLayer({ source: marks }),
    new VectorLayer({ source: marks }),
  ];
  const round = (value: number, digits: number) => Number(value.toFixed(digits));
  const placeAt = (point: number[]) => toLonLat(point).map((value) => round(value, 7)) as Place;

  const extent = $derived.by(() => {
    if (!viewer.facts) return null;
    const [west, south, east, north] = viewer.facts.bounds;
    return [...fromLonLat([west, south]), ...fromLonLat([east + (east < west ? 360 : 0), north])];
  });

  function fit(duration = 250) {
    const sides = target.clientWidth < 600 ? 10 : 24;
    if (extent) view.fit(extent, { padding: [60, sides, 72, sides], duration });
  }

  /** Stay where the map is, if that shows a fair part of an entry that has just been chosen. */
  function arrive(extent: number[]) {
    if (!viewer.view) return fit(0);
    view.setCenter(viewer.view.slice(0, 2));
    view.setZoom(viewer.view[2]);
    const seen = view.calculateExtent();
    if (getArea(getIntersection(seen, extent)) < getArea(seen) / 100) fit(0);
  }

  const line = (colour: string, width: number) => ({
    "stroke-color": colour,
    "stroke-width": width,
  });
  const ring = (colour: string, width: number) => ({
    "circle-radius": 11,
    "circle-stroke-color": colour,
    "circle-stroke-width": width,
  });

  onMount(() => {
    const accent = getComputedStyle(target).getPropertyValue("--accent");
    outlines.setStyle([line("#000a", 4), line(accent, 1.5)]);
    rings.setStyle([ring("#000a", 4), ring(accent, 1.5)]);
    const map = new OpenLayersMap({
      target,
      view,
      layers: [
        ...(basemap ? [new TileLayer({ source: new XYZ({ url: basemap.url, maxZoom: 19 }) })] : []),
        imagery,
        outlines,
        rings,
      ],
      controls: [new ScaleLine()],
      interactions: defaults({ keyboard: false, doubleClickZoom: false }),
    });
    map.on("click", ({ coordinate }) => viewer.inspect(placeAt(coordinate)));
    map.on("loadstart", () => (loading = true));
    map.on("loadend", () => (loading = false));
    map.on("moveend", () => {
      if (extent) viewer.view = [...view.getCenter()!, view.getZoom()!].map((n) => round(n, 2));
    });
    // On a phone, the panel of a place takes the room where it may just have been tapped.
    map.on("change:size", () => {
      const point = viewer.place && fromLonLat(viewer.place);
      if (point && target.clientWidth < 900 && innerWidth <= 900) view.setCenter(point);
    });
    viewer.camera = {
      fit,
      zoom: (steps) => view.animate({ zoom: view.getZoom()! + steps, duration: 150 }),
      pan: (right, down) =>
        view.adjustCenter([right, -down].map((steps) => 60 * steps * view.getResolution()!)),
      centre: () => placeAt(view.getCenter()!),
      bounds() {
        const seen = view.calculateExtent();
        return [...placeAt(seen.slice(0, 2)), ...placeAt(seen.slice(2))];
      },
    };
    return () => {
      viewer.camera = null;
      map.setTarget();
    };
  });

  // One source for each entry, so that a date stays on screen until the next has come.
  let source: XYZ | undefined;
  $effect(() => {
    if (!extent) return imagery.setSource(null);
    const finest = Math.log2(156_543 / ((extent[3] - extent[1]) / viewer.facts!.height));
    const maxZoom = Math.min(23, Math.max(0, Math.ceil(finest) + 4));
    source = new XYZ({ maxZoom, transition: 0, interpolate: false });
    let told = false;
    source.on(
      "tileloaderror",
      () => told || ((told = true), notices.say(t("map.failed"), [], true)),
    );
    imagery.setSource(source);
    // Beyond the antimeridian, tiles come round again, which an extent would cut off.
    imagery.setExtent(extent[2] > fromLonLat([180, 0])[0] ? undefined : extent);
    untrack(() => arrive(extent));
  });
  $effect(() => {
    if (extent) source!.setUrl(viewer.picture(viewer.scene, "tiles/{z}/{x}/{y}"));
  });

  $effect(() => {
    marks.clear();
    if (viewer.centre) marks.addFeature(new Feature(new Point(fromLonLat(viewer.centre))));
    const corners = viewer.profile?.outline.map((corner) => fromLonLat(corner)) ?? [];
    if (corners.length) marks.addFeature(new Feature(new Polygon([[...corners, corners[0]]])));
    // A ring stands in for a pixel that is too small to outline.
    const small = corners.length ? Math.sqrt(getArea(marks.getExtent()!)) / 10 : 0;
    outlines.setMaxResolution(2 * small);
    rings.setMinResolution(small);
  });
</script>

<div class={["scene", { blank: !extent }]} bind:this={target} data-tiles aria-busy={loading}></div>
<Credit />

<style>
  .scene {
    position: absolute;
    inset: 0;
    cursor: crosshair;
  }
  .blank {
    visibility: hidden;
  }
  .scene :global(.ol-scale-line) {
    inset: auto auto 66px 10px;
    pointer-events: none;
  }
</style>
