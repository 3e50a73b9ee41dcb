<!-- Dots and a line through the clear ones. The dot nearest to the pointer can be chosen. -->
<script lang="ts">
  import type { Axis, Dot } from "../lib/charts";

  interface Props {
    label: string;
    x: Axis;
    y: Axis;
    dots: Dot[];
    /** Lines to draw faintly behind. */
    behind?: Pick<Dot, "x" | "y">[][];
    /** Where the date on the map lies. */
    now?: number;
    height?: number;
    plain?: boolean;
    /** Draw amounts as bars from zero, in place of dots and a line. */
    bars?: boolean;
    choose?: (scene: number) => void;
  }
  let { label, x, y, dots, behind = [], now, height = 140, plain, bars, choose }: Props = $props();
  let width = $state(300);
  let hovered = $state.raw<Dot>();
  const near = $derived(hovered && dots.includes(hovered) ? hovered : undefined);

  const [LEFT, RIGHT, TOP, BOTTOM] = [38, 10, 8, 20];
  const share = (axis: Axis, value: number) => (value - axis.low) / (axis.high - axis.low);
  const across = (value: number) => LEFT + share(x, value) * (width - LEFT - RIGHT);
  const down = (value: number) =>
    TOP + (1 - Math.min(Math.max(share(y, value), 0), 1)) * (height - TOP - BOTTOM);
  const line = (points: Pick<Dot, "x" | "y">[]) =>
    points.map((dot) => `${across(dot.x)},${down(dot.y)}`).join(" ");

  function hover({ clientX, clientY, currentTarget }: MouseEvent) {
    const { left, top } = (currentTarget as Element).getBoundingClientRect();
    const away = (dot: Dot) =>
      Math.hypot(left + across(dot.x) - clientX, (top + down(dot.y) - clientY) / 3);
    if (dots.length) hovered = dots.reduce((best, dot) => (away(dot) < away(best) ? dot : best));
  }

  function onclick(event: MouseEvent) {
    hover(event);
    if (near?.scene !== undefined) choose?.(near.scene);
  }
</script>

<div
  class={{ plain, choosing: choose }}
  role="presentation"
  bind:clientWidth={width}
  onpointermove={hover}
  onpointerleave={() => (hovered = undefined)}
  {onclick}
>
  <svg {height} role="img" aria-label={label}>
    {#each y.ticks as { value, label } (value)}
      <line x1={LEFT} x2={width - RIGHT} y1={down(value)} y2={down(value)} />
      <text x={LEFT - 6} y={down(value) + 4} text-anchor="end">{label}</text>
    {/each}
    {#each x.ticks as { value, label } (value)}
      <line x1={across(value)} x2={across(value)} y1={height - BOTTOM} y2={height - BOTTOM + 4} />
      <text x={Math.min(across(value), width - 16)} y={height - 3} text-anchor="middle">
        {label}
      </text>
    {/each}
    {#if now !== undefined && now >= x.low && now <= x.high}
      <line class="now" x1={across(now)} x2={across(now)} y1={TOP} y2={height - BOTTOM} />
    {/if}
    {#each behind as points, place (place)}<polyline class="behind" points={line(points)} />{/each}
    {#if bars}
      <path
        d={dots.map((dot) => `M${across(dot.x)},${down(0)}V${down(dot.y)}`).join("")}
        stroke="currentColor"
        stroke-width={Math.min(10, Math.max(1, (0.6 * width) / dots.length))}
      />
    {:else}
      <polyline points={line(dots.filter((dot) => !dot.cloudy))} />
    {/if}
    {#each bars ? [] : dots as dot, place (place)}
      <circle
        class={{ cloudy: dot.cloudy, current: dot.current }}
        cx={across(dot.x)}
        cy={down(dot.y)}
        r={dot === near || dot.current ? 4.5 : dots.length > 100 ? 1.6 : 2.5}
      />
    {/each}
  </svg>
  {#if near}
    <span class="muted number" style:--at="{(100 * across(near.x)) / width}%">{near.title}</span>
  {/if}
</div>

<style>
  div {
    position: relative;
    margin-top: 4px;
    color: var(--accent);
  }
  .plain {
    color: var(--muted);
  }
  .choosing {
    cursor: pointer;
  }
  svg {
    display: block;
    width: 100%;
  }
  line {
    stroke: var(--line);
  }
  .now {
    stroke: var(--muted);
    stroke-dasharray: 2 3;
  }
  text {
    fill: var(--muted);
    font-size: 11px;
    font-variant-numeric: tabular-nums;
  }
  polyline {
    fill: none;
    stroke: currentColor;
    stroke-linejoin: round;
    stroke-width: 1.5;
  }
  .behind {
    stroke: var(--muted);
    stroke-opacity: 0.25;
    stroke-width: 1;
  }
  circle {
    fill: currentColor;
  }
  .cloudy {
    fill: var(--panel);
    stroke: var(--muted);
  }
  .current {
    stroke: var(--text);
    stroke-width: 1.5;
  }
  span {
    position: absolute;
    top: -18px;
    left: var(--at);
    padding: 1px 7px;
    border-radius: 5px;
    background: var(--hover);
    color: var(--text);
    translate: calc(-1 * var(--at));
    pointer-events: none;
  }
</style>
