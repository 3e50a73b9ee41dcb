<script lang="ts">
  import type { Thumbnails } from "../lib/thumbnails";

  let { pictures, row }: { pictures: Thumbnails | null; row: number } = $props();

  function paint(canvas: HTMLCanvasElement) {
    if (!pictures) return;
    const [source, own, context] = [
      pictures,
      row,
      canvas.getContext("2d", { willReadFrequently: true })!,
    ];
    context.clearRect(0, 0, source.side, source.side);
    let drawn = false;
    const draw = () => (drawn ||= source.draw(context, own, 0, 0, source.side));
    return draw() ? undefined : source.watch([own], draw);
  }
</script>

<canvas {@attach paint} width={pictures?.side ?? 1} height={pictures?.side ?? 1}></canvas>

<style>
  canvas {
    display: block;
    width: 100%;
    height: 100%;
    border-radius: inherit;
    background: var(--raised);
  }
</style>
