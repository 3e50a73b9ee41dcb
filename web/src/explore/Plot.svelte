<script lang="ts">
  import Thumbnail from "../components/Thumbnail.svelte";
  import { Dots, fitCanvas } from "../lib/dots";
  import { t } from "../lib/messages";
  import { isBox, type Corner } from "../lib/outline";
  import { chooseMosaic, drawDots, drawMosaic, type Scene } from "../lib/plotting";
  import { Viewport } from "../lib/viewport";
  import type { Explorer } from "../state/explorer.svelte";
  import { Gestures } from "./gestures";

  let { explorer }: { explorer: Explorer } = $props();
  let width = $state(1);
  let height = $state(1);
  let cursor = $state("crosshair");
  let pointing = $state(false);
  let canvas: HTMLCanvasElement;
  let dots: Dots | undefined;

  const view = $derived(new Viewport(explorer.camera, width, height));
  const scene: Scene | null = $derived.by(() => {
    const { layouts, colours, visible, selected, isBlind, isQueue } = explorer;
    return (
      layouts.shown && {
        view,
        points: layouts.shown.points,
        colours,
        visible,
        selected: isBlind || isQueue ? null : selected,
      }
    );
  });
  const mosaic = $derived(
    scene && explorer.pictures && explorer.showsMosaic ? chooseMosaic(scene) : null,
  );
  const gestures = $derived(
    new Gestures(
      explorer,
      () => view,
      () => (mosaic ? mosaic.size / 2 : 9),
    ),
  );
  const outline = $derived(gestures.outline?.map((corner) => view.toScreen(corner)));
  const ringed = $derived(
    explorer.isBlind
      ? []
      : (explorer.focused.length || explorer.targetCount > 1
          ? explorer.focused
          : [...explorer.rows.subarray(0, explorer.targetCount)]
        ).slice(0, 200),
  );

  function placeOf(row: number | null): Corner | null {
    if (row === null || !scene || 2 * row >= scene.points.length) return null;
    return view.toScreen([scene.points[2 * row], scene.points[2 * row + 1]]);
  }
  const hovered = $derived(explorer.isBlind ? null : placeOf(explorer.hover));

  $effect(() => {
    if (!scene) return;
    const [drawn, tiles, pictures] = [scene, mosaic, explorer.pictures];
    const draw = () => {
      const [ratio, context] = [
        fitCanvas(canvas, width, height),
        canvas.getContext("2d", { willReadFrequently: true })!,
      ];
      dots = Dots.for(canvas, dots);
      drawDots(dots, drawn, ratio);
      dots.show(context);
      context.setTransform(ratio, 0, 0, ratio, 0, 0);
      if (tiles && pictures) drawMosaic(context, drawn, tiles, pictures);
      canvas.dataset.points = String(drawn.points.length / 2);
    };
    let frame = requestAnimationFrame(draw);
    const unwatch =
      tiles &&
      pictures?.watch(tiles.rows, () => {
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(draw);
      });
    return () => (cancelAnimationFrame(frame), unwatch?.());
  });

  const at = (event: MouseEvent): Corner => [event.offsetX, event.offsetY];

  function onpointermove(event: PointerEvent) {
    const pressed = gestures.move(event, at(event));
    if (!pressed) cursor = gestures.cursor(at(event));
    explorer.hover = pressed ? null : gestures.rowAt(at(event));
    pointing = true;
  }
</script>

<canvas
  bind:this={canvas}
  bind:clientWidth={width}
  bind:clientHeight={height}
  aria-label={t("plot.label")}
  style:cursor
  onpointerdown={(event) => (
    canvas.setPointerCapture(event.pointerId),
    gestures.down(event, at(event))
  )}
  {onpointermove}
  onpointerup={(event) => gestures.up(event, at(event))}
  onpointercancel={(event) => gestures.up(event, at(event))}
  onpointerleave={() => ([explorer.hover, pointing] = [null, false])}
  onwheel={(event) => gestures.wheel(event, at(event))}
  oncontextmenu={(event) => event.preventDefault()}
></canvas>
<svg aria-hidden="true">
  {#if outline}
    <polygon points={outline.join(" ")} />
    {#each isBox(gestures.outline!) ? outline : [] as [x, y], place (place)}
      <rect x={x - 3.5} y={y - 3.5} width="7" height="7" rx="2" />
    {/each}
  {/if}
  {#each ringed as row (row)}
    {const place = $derived(placeOf(row))}
    {#if place}<circle class="focus" cx={place[0]} cy={place[1]} r="8" />{/if}
  {/each}
  {#if hovered}<circle cx={hovered[0]} cy={hovered[1]} r="6" />{/if}
</svg>
{#if hovered && pointing && explorer.pictures && explorer.hover !== null}
  <div
    class="peek"
    style:left="{Math.min(hovered[0] + 14, width - 104)}px"
    style:top="{Math.max(hovered[1] - 110, 4)}px"
  >
    <Thumbnail pictures={explorer.pictures} row={explorer.hover} />
  </div>
{/if}

<style>
  canvas,
  svg {
    position: absolute;
    width: 100%;
    height: 100%;
    touch-action: none;
  }
  svg,
  .peek {
    pointer-events: none;
  }
  polygon {
    fill: color-mix(in srgb, var(--accent) 7%, transparent);
    fill-rule: evenodd;
    stroke: var(--accent);
    stroke-width: 1.5;
    stroke-linejoin: round;
  }
  rect {
    fill: var(--accent);
  }
  circle {
    fill: none;
    stroke: white;
    stroke-width: 2;
    filter: drop-shadow(0 0 2px black);
  }
  .focus {
    stroke: var(--accent);
  }
  .peek {
    position: absolute;
    width: 96px;
    height: 96px;
    border-radius: var(--radius);
    box-shadow:
      0 0 0 1px #fff5,
      var(--shadow);
  }
</style>
