<!-- A picture of the pile. The top one follows the finger; those below load one after another. -->
<script lang="ts" module>
  /** Nothing, while a picture is on its way. */
  export type Loading = "ready" | "failed" | undefined;
</script>

<script lang="ts">
  import ImageOff from "@lucide/svelte/icons/image-off";
  import { untrack } from "svelte";
  import { on } from "svelte/events";
  import { prefersReducedMotion } from "svelte/motion";
  import { t } from "../../lib/messages";
  import Message from "./Message.svelte";
  import { callOf, leanOf, type Call } from "./swipe";

  interface Props {
    src: string;
    alt: string;
    /** How many lie above it. */
    depth: number;
    /** Whether its turn to load has come. */
    due: boolean;
    movable: boolean;
    offline: boolean;
    /** The answer that it was given, to leave in that direction. */
    called: () => Call | undefined;
    onloading: (state: Loading) => void;
    oncall: (call: Call) => void;
  }
  const { src, alt, depth, due, movable, offline, called, onloading, oncall }: Props = $props();
  const PATIENCE = 15_000;
  const AWAY = { yes: [1, 0], no: [-1, 0], maybe: [0, 1] };

  let loading = $state<Loading>();
  let attempt = $state(0);
  let drag = $state.raw<{ id: number; from: number[]; at: number; x: number; y: number }>();
  let left = [0, 0];
  const lean = $derived(drag && leanOf(drag.x, drag.y));
  const online = $derived(!offline);
  const isTop = $derived(depth === 0);
  const moved = (x: number, y: number) =>
    `translate(${x}px, ${y}px) rotate(${prefersReducedMotion.current ? 0 : x / 22}deg)`;

  const report = (state: Loading) => onloading((loading = state));
  function retry() {
    if (loading !== "failed") return;
    report(undefined);
    attempt++;
  }
  // One that failed gets another try when it comes to the top, and when the server is back.
  $effect(() => void (isTop && untrack(retry)));
  $effect(() => void (online && untrack(retry)));
  // The first try begins when it is due, and is not given up if a picture above it starts again.
  $effect.pre(() => void (due && untrack(() => (attempt ||= 1))));
  $effect(() => {
    if (!attempt || loading) return;
    const timer = setTimeout(() => report("failed"), PATIENCE);
    return () => clearTimeout(timer);
  });

  function onpointerdown(event: PointerEvent & { currentTarget: HTMLElement }) {
    if (!movable || drag || event.button) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const from = [event.clientX, event.clientY];
    drag = { id: event.pointerId, from, at: event.timeStamp, x: 0, y: 0 };
  }

  function onpointermove({ pointerId, clientX, clientY }: PointerEvent) {
    if (drag?.id !== pointerId) return;
    drag = { ...drag, x: clientX - drag.from[0], y: clientY - drag.from[1] };
  }

  function onpointerup({ pointerId, timeStamp }: PointerEvent) {
    if (drag?.id !== pointerId) return;
    const call = movable && callOf(drag.x, drag.y, timeStamp - drag.at);
    [left, drag] = [call ? [drag.x, drag.y] : [0, 0], undefined];
    if (call) oncall(call);
  }

  /** Chromium takes a quick swipe for a fling, and the next tap for stopping it. */
  const withoutFling = (card: HTMLElement) =>
    on(card, "touchmove", (event) => drag && event.preventDefault(), { passive: false });

  function leave(card: HTMLElement) {
    const call = called();
    if (!call || prefersReducedMotion.current) return { duration: 0 };
    const [x, y] = AWAY[call].map((way) => way * card.offsetWidth * 1.1);
    card.dataset.gone = "";
    const css = (rest: number, gone: number) =>
      `opacity: ${rest}; transform: ${moved(left[0] + x * gone, left[1] + y * gone)}`;
    return { duration: 190, css };
  }
</script>

<svelte:window ononline={retry} />

<div
  class={["card", { movable, dragged: drag }]}
  role="presentation"
  aria-hidden={!isTop}
  data-depth={Math.min(depth, 2)}
  data-picture={loading ?? "loading"}
  style:transform={drag && moved(drag.x, drag.y)}
  {onpointerdown}
  {onpointermove}
  {onpointerup}
  onpointercancel={() => (drag = undefined)}
  out:leave
  {@attach withoutFling}
>
  {#if attempt}
    {#key attempt}
      <img
        src={attempt > 1 ? `${src}&try=${attempt}` : src}
        {alt}
        decoding="sync"
        draggable="false"
        onload={() => report("ready")}
        onerror={() => report("failed")}
      />
    {/key}
  {/if}
  {#if isTop && loading === "failed"}
    <Message icon={ImageOff} title={t("play.broken")} text={t("play.broken.text")} {retry} />
  {:else if isTop && !loading}
    <p class="muted">{t("loading")}</p>
  {/if}
  {#if lean}
    <b data-call={lean.call} class={{ sure: lean.reach === 1 }} style:opacity={lean.reach}>
      {t(`play.${lean.call}`)}
    </b>
  {/if}
</div>

<style>
  .card {
    position: absolute;
    inset: 0;
    z-index: 2;
    display: flex;
    width: min(100cqw, 100cqh);
    height: min(100cqw, 100cqh);
    margin: auto;
    overflow: hidden;
    border-radius: 14px;
    background: var(--panel);
    touch-action: none;
    transition: transform 0.16s ease-out;
    -webkit-touch-callout: none;
  }
  .card:global([data-gone]) {
    z-index: 3;
    transition: none;
  }
  [data-depth="1"] {
    z-index: 1;
    transform: scale(0.95);
  }
  [data-depth="1"] img {
    opacity: 0.15;
  }
  [data-depth="2"] {
    visibility: hidden;
  }
  [data-picture="failed"] {
    overflow: auto;
    touch-action: pan-y;
  }
  .movable {
    cursor: grab;
  }
  .dragged {
    box-shadow: var(--shadow);
    cursor: grabbing;
    transition: none;
  }
  img {
    position: absolute;
    width: 100%;
    height: 100%;
    object-fit: contain;
    pointer-events: none;
  }
  .card:not([data-picture="ready"]) img {
    visibility: hidden;
  }
  p {
    margin: auto;
  }
  b {
    position: relative;
    margin: 18px auto auto;
    padding: 2px 20px;
    border: 3px solid var(--call);
    border-radius: 14px;
    background: var(--canvas);
    color: var(--call);
    font-size: 30px;
  }
  b[data-call="yes"] {
    margin-left: 18px;
  }
  b[data-call="no"] {
    margin-right: 18px;
  }
  .sure {
    background: var(--call);
    color: var(--canvas);
  }
  @media (prefers-reduced-motion) {
    .card {
      transition: none;
    }
  }
</style>
