<!-- Only the patches that are scrolled into view exist, and only their pictures are fetched. -->
<script lang="ts">
  import Thumbnail from "../components/Thumbnail.svelte";
  import { t } from "../lib/messages";
  import { NONE, SUGGESTED } from "../lib/selection";
  import { classKey, isTaken } from "../state/actions";
  import type { Explorer } from "../state/explorer.svelte";
  import { project } from "../state/project.svelte";

  let { explorer, size, padding }: { explorer: Explorer; size: number; padding: number } = $props();
  const TALLEST = 8e6; // browsers cannot scroll much further
  let scroller: HTMLElement;
  let width = $state(300);
  let height = $state(0);
  let scrolled = $state(0);

  const rows = $derived(explorer.rows);
  const across = $derived(Math.max(1, Math.round((width + padding) / (size + padding))));
  const pitch = $derived((width + padding) / across);
  const whole = $derived(Math.ceil(rows.length / across) * pitch);
  const speed = $derived(whole > TALLEST ? (whole - height) / (TALLEST - height) : 1);
  const top = $derived(Math.min(scrolled * speed, Math.max(0, whole - height)));
  const first = $derived(Math.floor(top / pitch) * across);
  const shown = $derived([...rows.subarray(first, Math.ceil((top + height) / pitch) * across)]);
  const focus = $derived(new Set(explorer.focus));
  const keys = $derived(new Map(project.classes.map(({ id }, place) => [id, classKey(place)])));

  $effect(() => {
    void explorer.pick;
    scroller.scrollTop = 0;
  });

  $effect(() => {
    const row = explorer.focus.at(-1);
    if (row !== undefined) queueMicrotask(() => reveal(rows.indexOf(row)));
  });

  function reveal(place: number) {
    const y = Math.floor(place / across) * pitch;
    if (place >= 0) scroller.scrollTop = Math.min(Math.max(top, y + pitch - height), y) / speed;
  }

  /** A patch's label is drawn solid, and a suggestion, open or accepted, dashed. */
  function markOf(row: number): { id: number; kind: string; text: string; name: string } {
    const { classes, origins } = explorer.labels.now;
    const unanswered = origins[row] === NONE || origins[row] === SUGGESTED;
    const id = explorer.isBlind && unanswered ? 0 : classes[row] || explorer.suggested[row];
    if (!id)
      return {
        id,
        kind: "",
        text: unanswered ? "" : "?",
        name: project.className(unanswered ? 0 : -1),
      };
    const [kind, name] = [
      origins[row] === NONE ? "open" : unanswered ? "accepted" : "given",
      project.className(id),
    ];
    return {
      id,
      kind,
      text: keys.get(id) || name[0],
      name: kind === "open" ? t("patch.suggested", { name }) : name,
    };
  }

  function click(event: MouseEvent, row: number) {
    if (event.detail > 1) return; // a double click must not mark and unmark
    const { focus: marked } = explorer;
    if (event.shiftKey && marked.length) {
      const [from, to] = [rows.indexOf(marked[0]), rows.indexOf(row)];
      const between = [...rows.subarray(Math.max(0, Math.min(from, to)), Math.max(from, to) + 1)];
      explorer.focus = (from < to ? between : between.reverse()).slice(0, 200_000);
    } else if (event.ctrlKey || event.metaKey) {
      explorer.focus = focus.has(row) ? marked.filter((other) => other !== row) : [...marked, row];
    } else explorer.focus = String(marked) === String(row) && !explorer.isQueue ? [] : [row];
  }

  function onkeydown(event: KeyboardEvent) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
    if (!step || event.shiftKey || event.altKey || event.metaKey || isTaken(event) || !rows.length)
      return;
    event.preventDefault();
    const place = explorer.focus.length ? rows.indexOf(explorer.focus.at(-1)!) + step : first;
    explorer.focus = [rows[Math.min(Math.max(place, 0), rows.length - 1)]];
  }
</script>

<svelte:window {onkeydown} />

<div
  class="scroller"
  bind:this={scroller}
  bind:clientHeight={height}
  onscroll={() => (scrolled = scroller.scrollTop)}
>
  <div
    class="cells"
    bind:clientWidth={width}
    style:height="{Math.min(whole, TALLEST)}px"
    style:--side="{pitch - padding}px"
  >
    {#each shown as row, index (row)}
      {const mark = $derived(markOf(row))}
      {const y = $derived(Math.floor((first + index) / across) * pitch - top + top / speed)}
      <button
        class={[mark.kind, { hovered: explorer.hover === row }]}
        style:translate="{(index % across) * pitch}px {y}px"
        style:--colour={project.classColour(mark.id)}
        tabindex="-1"
        title={mark.name}
        aria-label={mark.name}
        aria-pressed={focus.has(row)}
        data-row={row}
        onclick={(event) => click(event, row)}
        onpointerenter={() => (explorer.hover = row)}
        onpointerleave={() => (explorer.hover = null)}
      >
        {#if explorer.pictures}<Thumbnail pictures={explorer.pictures} {row} />{:else}<span
            class="muted"
          >
            {row}
          </span>{/if}
        {#if mark.text}<b>{mark.text}</b>{/if}
      </button>
    {/each}
  </div>
  {#if !rows.length}<p class="muted">
      {t(explorer.pick ? "gallery.empty" : "gallery.allHidden")}
    </p>{/if}
</div>

<style>
  .scroller {
    flex: 1;
    min-height: 0;
    padding: 0 4px 0 12px;
    overflow: hidden scroll;
    overflow-anchor: none;
  }
  .cells {
    position: relative;
    overflow: hidden;
    user-select: none;
  }
  button {
    position: absolute;
    inset: 0 auto auto 0;
    width: var(--side);
    min-width: 0;
    height: var(--side);
    min-height: 0;
    padding: 0;
    border: 0;
    border-radius: 4px;
    outline: none;
  }
  button::after {
    position: absolute;
    inset: 0;
    border-radius: inherit;
    content: "";
  }
  .given::after {
    border: 2px solid var(--colour);
  }
  .accepted::after {
    border: 2px dashed var(--colour);
  }
  .hovered::after {
    box-shadow: inset 0 0 0 2px white;
  }
  [aria-pressed="true"]::after {
    border: 3px solid var(--accent);
    box-shadow: inset 0 0 0 2px black;
  }
  b {
    position: absolute;
    inset: auto auto 0 0;
    z-index: 1;
    min-width: 17px;
    padding: 0 3px;
    border-radius: 0 5px 0 4px;
    background: var(--colour);
    color: #08090b;
    font-size: 11px;
    line-height: 17px;
  }
  .open b {
    border: 1px dashed var(--colour);
    background: #000b;
    color: var(--text);
    font-weight: 400;
    line-height: 15px;
  }
  p {
    padding: 30px 20px;
    text-align: center;
  }
</style>
