<!-- The linked views of one task, each with its own imagery and date. -->
<script lang="ts">
  import Left from "@lucide/svelte/icons/chevron-left";
  import Right from "@lucide/svelte/icons/chevron-right";
  import IconButton from "../../components/IconButton.svelte";
  import { t } from "../../lib/messages";
  import { shortcut } from "./keys";
  import { camerasOf, goHome } from "./maps";
  import PaneMap from "./PaneMap.svelte";
  import { offered, type Layout, type Pane, type Sitting } from "./sitting.svelte";
  import { dateOf, nameOf } from "./words";

  interface Props {
    sitting: Sitting;
    layout: Layout;
    panes: Pane[];
    title: string;
  }
  const { sitting, layout, panes, title }: Props = $props();
  const cameras = $derived(camerasOf(sitting.spread));
  let grid: HTMLElement;
  let active = 0;

  const frame = (place = 0) => grid.querySelectorAll<HTMLElement>("[role=application]")[place];
  export const size = () => frame() && [frame().clientWidth, frame().clientHeight];
  export const focus = () => (frame(active) ?? frame())?.focus();
  export function recentre() {
    for (const camera of Object.values(cameras)) if (camera) goHome(camera, size(), 200);
  }
  export function zoom(steps: number) {
    const { view } = cameraOf(panes[active] ?? panes[0]);
    view.animate({ zoom: view.getZoom()! + steps, duration: 120 });
  }

  const cameraOf = ({ outlook }: Pane) => (outlook ? cameras.ground : cameras.photograph)!;
  function named(key: string) {
    const outlook = sitting.spread.views.find((own) => own.key === key);
    return outlook ? nameOf(outlook) : t("desk.view.photograph");
  }

  function beside({ outlook, scene }: Pane, steps: number) {
    const captures = outlook?.captures ?? [];
    return captures[captures.findIndex((own) => own.scene === scene) + steps];
  }
  function step(place: number, steps: number) {
    const capture = beside(panes[place], steps);
    if (capture) layout.wishes[place] = { key: panes[place].key, scene: capture.scene };
  }

  function onkeydown(event: KeyboardEvent) {
    const [key, place] = [shortcut(event), Math.min(active, panes.length - 1)];
    const keys = offered(sitting.spread);
    if (place < 0) return;
    if (key === "r") recentre();
    else if (key === "+" || key === "=" || key === "-") zoom(key === "-" ? -1 : 1);
    else if (key === "," || key === ".") step(place, key === "," ? -1 : 1);
    else if (key === "v")
      layout.wishes[place] = { key: keys[(keys.indexOf(panes[place].key) + 1) % keys.length] };
    else return;
    event.preventDefault();
  }
</script>

<svelte:window {onkeydown} />

<div class="panes" data-count={panes.length} bind:this={grid}>
  {#each panes as pane, place (place)}
    {const { key, outlook } = $derived(pane)}
    {const number = place + 1}
    <section
      aria-label={t("desk.pane", { number })}
      onfocusin={() => (active = place)}
      onpointerdown={() => (active = place)}
    >
      <header class="row tight">
        <select
          aria-label={t("desk.shown", { number })}
          bind:value={() => key, (key) => (layout.wishes[place] = { key })}
        >
          {#each offered(sitting.spread) as own (own)}<option value={own}>
              {named(own)}
            </option>{/each}
        </select>
        <span class="grow"></span>
        {#if outlook && outlook.captures.length > 1}
          <IconButton icon={Left} title={t("desk.earlier")} onclick={() => step(place, -1)} />
          <select
            class="number"
            aria-label={t("desk.date", { number })}
            bind:value={() => pane.scene, (scene) => (layout.wishes[place] = { key, scene })}
          >
            {#each outlook.captures as { scene, captured } (scene)}
              <option value={scene}>{dateOf(outlook, captured)}</option>
            {/each}
          </select>
          <IconButton icon={Right} title={t("desk.later")} onclick={() => step(place, 1)} />
        {:else if outlook?.captures.length !== 0}
          <span class="muted date clip">
            {outlook ? dateOf(outlook, pane.captured) : t("desk.undated")}
          </span>
        {/if}
      </header>
      {#key cameraOf(pane)}
        <PaneMap {sitting} {pane} camera={cameraOf(pane)} label="{title}: {named(key)}" />
      {/key}
      <span class="title clip">{title}</span>
    </section>
  {:else}
    <p class="muted">{t("desk.nothing")}</p>
  {/each}
</div>

<style>
  .panes {
    position: absolute;
    inset: 0;
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    grid-auto-rows: minmax(0, 1fr);
    gap: 2px;
  }
  [data-count="4"] {
    grid-template-rows: 1fr 1fr;
    grid-auto-flow: row;
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }
  section {
    position: relative;
    display: flex;
    flex-direction: column;
    min-height: 0;
  }
  header {
    padding: 3px 4px;
    background: var(--panel);
  }
  header select {
    border-color: transparent;
    background: var(--panel);
    text-overflow: ellipsis;
  }
  header .number {
    flex: none;
    max-width: 55%;
  }
  .date {
    padding: 0 6px;
  }
  .title {
    position: absolute;
    bottom: 40px;
    left: 8px;
    max-width: 60%;
    padding: 2px 6px;
    border-radius: 5px;
    background: #0c0e11d9;
    font-size: 11px;
    pointer-events: none;
  }
  p {
    margin: auto;
    padding: 20px;
    text-align: center;
  }
  @media (max-width: 600px) {
    .panes {
      grid-auto-flow: row;
    }
  }
</style>
