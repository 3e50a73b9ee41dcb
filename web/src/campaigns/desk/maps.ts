/** The desk's cameras, layers and drawings, in OpenLayers. */
import { boundingExtent, getIntersection, getWidth } from "ol/extent";
import Feature from "ol/Feature";
import { LineString, MultiLineString, MultiPoint, Polygon } from "ol/geom";
import { fromExtent } from "ol/geom/Polygon";
import ImageLayer from "ol/layer/Image";
import TileLayer from "ol/layer/Tile";
import { fromLonLat, Projection, toLonLat } from "ol/proj";
import Static from "ol/source/ImageStatic";
import TileWMS from "ol/source/TileWMS";
import XYZ from "ol/source/XYZ";
import View from "ol/View";
import type { Schema } from "../../lib/api";
import type { Outlook, Sight, Spread } from "./loading";
import type { Mark, Pane, Point } from "./sitting.svelte";
import { isWeb } from "./words";

const RED = "#ff2d2d";
const EQUATOR_PIXEL = 156_543; // metres, at zoom 0

/** Where some panes look, together. Points are in degrees, or in a photograph's pixels. */
export interface Camera {
  view: View;
  /** What is in sight at first. */
  home: number[];
  extent: number[];
  plot: number[][][];
  toMap(point: number[]): number[];
  fromMap(coordinate: number[]): Point;
}

const rounded = (point: number[], digits: number) =>
  point.map((value) => Number(value.toFixed(digits))) as Point;
const stretchAt = (lat: number) => 1 / Math.cos((Math.min(Math.abs(lat), 85) * Math.PI) / 180);

export function groundCamera({ lon, lat, rings, frame, reach }: Schema["Ground"]): Camera {
  const [x, y] = fromLonLat([lon, lat]);
  const around = (metres: number) => [x - metres, y - metres, x + metres, y + metres];
  // The server works out the reach on the ellipsoid, and has no tiles beyond it.
  const extent = around(0.98 * reach * stretchAt(lat));
  // Across the antimeridian, a point is drawn on the plot's side.
  const toMap = ([east, north]: number[]) =>
    fromLonLat([east + 360 * Math.round((lon - east) / 360), north]);
  const view = new View({
    center: [x, y],
    resolution: frame / 500,
    extent,
    showFullExtent: true,
    minResolution: Math.min(0.02, frame / 4000),
    enableRotation: false,
  });
  const plot = rings.map((ring) => ring.map(toMap));
  // A plot of one pixel would be hidden by its own outline, so the view begins closer.
  const [side, whole] = [getWidth(boundingExtent(plot.flat())), frame * stretchAt(lat)];
  const home = around(Math.min(whole, Math.max(whole / 2, 32 * side)) / 2);
  return { view, home, extent, plot, toMap, fromMap: (at) => rounded(toLonLat(at), 7) };
}

export function photographCamera([width, height]: number[]): Camera {
  const extent = [0, 0, width, height];
  const view = new View({
    projection: new Projection({ code: `pixels-${width}-${height}`, units: "pixels", extent }),
    center: [width / 2, height / 2],
    resolution: 1,
    extent,
    constrainOnlyCenter: true,
    maxResolution: Math.max(width, height) / 100,
    minResolution: 1 / 32,
    enableRotation: false,
  });
  const flip = ([x, y]: number[]) => [x, height - y];
  return {
    view,
    home: extent,
    extent,
    plot: [fromExtent(extent).getCoordinates()[0]],
    toMap: flip,
    fromMap: (at) => rounded(flip(at), 1),
  };
}

export const camerasOf = ({ ground, photograph }: Spread) => ({
  ground: ground && groundCamera(ground),
  photograph: photograph && photographCamera(photograph),
});

export function goHome({ view, home }: Camera, size: number[] | undefined, duration = 0): void {
  view.fit(home, { size, duration });
}

function ownTiles(sight: Sight, outlook: Outlook, scene: number, lat: number): XYZ {
  const finest = Math.log2(EQUATOR_PIXEL / stretchAt(lat) / outlook.pixel_metres);
  return new XYZ({
    url: sight.address(`views/${outlook.key}/${scene}/{z}/{x}/{y}.webp`),
    maxZoom: Math.min(24, Math.max(0, Math.ceil(finest) + 3)),
    transition: 0,
    interpolate: false,
  });
}

function webTiles({ look, url = "", layers }: Outlook): XYZ | TileWMS {
  if (look === "wms") return new TileWMS({ url, params: { LAYERS: layers } });
  return new XYZ({ url, maxZoom: 19 });
}

/** A pane's imagery. `told` hears whether each piece of it arrived. */
export function layerOf(sight: Sight, pane: Pane, camera: Camera, told: (came: boolean) => void) {
  const { outlook, scene } = pane;
  const { extent, view } = camera;
  if (!outlook) {
    const url = sight.address("photograph.jpg");
    const source = new Static({ url, imageExtent: extent, projection: view.getProjection() });
    source.on(["imageloadend", "imageloaderror"], ({ type }) => told(type === "imageloadend"));
    return new ImageLayer({ source });
  }
  const lat = camera.fromMap([0, (extent[1] + extent[3]) / 2])[1];
  const source = isWeb(outlook) ? webTiles(outlook) : ownTiles(sight, outlook, scene, lat);
  source.on(["tileloadend", "tileloaderror"], ({ type }) => told(type === "tileloadend"));
  return new TileLayer({ source, extent });
}

/** Fetch what a task will first show into the browser's cache. Other hosts are left alone. */
export function loadAhead(sight: Sight, { ground }: Spread, panes: Pane[], size: number[]): void {
  const fetch = (url?: string) => url && (new Image().src = url);
  for (const { outlook, scene } of panes) {
    if (!outlook) fetch(sight.address("photograph.jpg"));
    if (!ground || !outlook?.captures.length || isWeb(outlook)) continue;
    const [camera, source] = [groundCamera(ground), ownTiles(sight, outlook, scene, ground.lat)];
    goHome(camera, size);
    const [grid, { view }] = [source.getTileGrid()!, camera];
    const zoom = grid.getZForResolution(view.getResolution()!, source.zDirection);
    grid.forEachTileCoord(
      getIntersection(view.calculateExtent(size), camera.extent),
      zoom,
      (tile) => fetch(source.getTileUrlFunction()(tile, 1, view.getProjection())),
    );
  }
}

function shapesOf({ tool, points }: Mark, camera: Camera) {
  const at = points.map(camera.toMap);
  const dots = new MultiPoint(at);
  if (tool === "count" || at.length < 2) return [dots];
  return [
    tool === "length" || at.length < 3 ? new LineString(at) : new Polygon([[...at, at[0]]]),
    dots,
  ];
}

/** The plot's outline, and what was drawn on it. */
export function drawingOf(camera: Camera, marks: Mark[]): Feature[] {
  const drawn = marks.flatMap((mark) => shapesOf(mark, camera));
  return [
    new Feature({ geometry: new MultiLineString(camera.plot), colour: RED, casing: "#fffc" }),
    ...drawn.map((geometry) => new Feature({ geometry, colour: "#ffe14d", casing: "#000a" })),
  ];
}

export const DRAWING_STYLE = [
  {
    "stroke-color": ["get", "casing"],
    "stroke-width": 4,
    "circle-radius": 5,
    "circle-fill-color": "#000a",
  },
  {
    "stroke-color": ["get", "colour"],
    "stroke-width": 2,
    "circle-radius": 3.5,
    "circle-fill-color": ["get", "colour"],
  },
];
