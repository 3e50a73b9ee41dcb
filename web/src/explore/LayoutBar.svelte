<script lang="ts">
  import Pause from "@lucide/svelte/icons/pause";
  import Play from "@lucide/svelte/icons/play";
  import Plus from "@lucide/svelte/icons/plus";
  import Square from "@lucide/svelte/icons/square";
  import Trash from "@lucide/svelte/icons/trash-2";
  import Action from "../components/Action.svelte";
  import IconButton from "../components/IconButton.svelte";
  import type { Schema } from "../lib/api";
  import { number, t } from "../lib/messages";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const layouts = $derived(explorer.layouts);
  const layout = $derived(layouts.current?.layout);
  const job = $derived(layouts.current?.job);
  const frame = $derived(layouts.shown?.layout === layout?.id ? (layouts.shown?.frame ?? 0) : 0);

  function nameOf({ method, settings }: Schema["Layout"], place: number): string {
    const name = t(method === "umap" ? "layout.umap" : "layout.tsne");
    const details = t(
      method === "umap" ? "layout.umapDetails" : "layout.tsneDetails",
      settings as Record<string, number>,
    );
    return `${place + 1}. ${"labels" in settings ? t("layout.byLabels", { name }) : name} (${details})`;
  }

  function remove() {
    if (explorer.pick?.kind === "outline" && explorer.pick.layout === layouts.id)
      explorer.select(null);
    layouts.remove().catch(notices.fail);
  }
</script>

{#if layout}
  <div class="row tight floating" data-running={Boolean(job)}>
    <select
      aria-label={t("layout.label")}
      bind:value={() => layouts.id!, (id) => layouts.choose(id)}
    >
      {#each layouts.all as { layout }, place (layout.id)}<option value={layout.id}>
          {nameOf(layout, place)}
        </option>{/each}
    </select>
    <Action name="layout" icon={Plus} />
    {#if job}
      <IconButton icon={Square} title={t("layout.stop")} onclick={() => project.cancel(job)} />
    {:else if layouts.all.length > 1}
      <IconButton icon={Trash} title={t("layout.remove")} onclick={remove} />
    {/if}
    <Action name="replay" icon={layouts.playing ? Pause : Play} />
    {#if job && layout.frames < 2}
      <label class="grow muted waiting">
        {job.stage}<progress value={job.done} max={job.total || 1}></progress>
      </label>
    {:else}
      <input
        class="grow"
        type="range"
        aria-label={t("layout.iteration")}
        max={(job ? layout.iterations.length : layout.frames) - 1}
        value={layouts.pinned ?? frame}
        oninput={({ currentTarget }) => {
          layouts.playing = false;
          layouts.seek(currentTarget.valueAsNumber);
        }}
      />
    {/if}
    <output class="muted number" title={t("layout.iteration")}>
      {number(layout.iterations[frame])} / {number(layout.iterations.at(-1)!)}
    </output>
  </div>
{/if}

<style>
  div {
    position: absolute;
    inset: auto 10px 10px;
    max-width: 680px;
    margin: auto;
  }
  select {
    width: 34%;
    text-overflow: ellipsis;
  }
  output {
    min-width: 74px;
    padding: 0 8px;
    text-align: right;
  }
  .waiting {
    display: grid;
  }
</style>
