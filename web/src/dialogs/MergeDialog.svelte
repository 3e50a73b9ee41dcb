<script lang="ts">
  import ArrowRight from "@lucide/svelte/icons/arrow-right";
  import { onMount } from "svelte";
  import Dialog from "../components/Dialog.svelte";
  import Thumbnail from "../components/Thumbnail.svelte";
  import { api, data, type Schema } from "../lib/api";
  import { number, t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const ROUTE = "/api/branches/{branch_id}/merge";
  const parent = $derived(
    explorer.dataset.branches.find(({ id }) => id === explorer.branch.parent_id),
  );
  let plan = $state.raw<Schema["MergePlan"]>();
  let taken = $state<boolean[]>([]);
  const count = $derived(
    plan?.changes.reduce((sum, change, place) => sum + (taken[place] ? change.count : 0), 0) ?? 0,
  );

  async function load() {
    await explorer.labels.settled();
    plan = await data(api.GET(ROUTE, { params: explorer.params }));
    taken = plan.changes.map(({ conflict }) => !conflict);
  }
  onMount(() => void load().catch(notices.fail));

  async function submit() {
    const body = {
      branch_version: plan!.branch_version,
      parent_version: plan!.parent_version,
      changes: taken.flatMap((chosen, place) => (chosen ? [place] : [])),
    };
    const merged = await data(api.POST(ROUTE, { params: explorer.params, body }));
    await app.open({ branch: parent!.id });
    notices.say(t("merge.done", { count: merged }));
  }
</script>

{#snippet named(id: number)}
  <span class="swatch" style:background={project.classColour(id)}></span><span class="clip">
    {project.className(id)}
  </span>
{/snippet}

<Dialog
  title={t("merge.title", { name: parent?.name ?? "" })}
  verb={t("merge.verb", { count })}
  disabled={!count}
  {submit}
  wide
>
  {#each plan?.changes ?? [] as change, place (place)}
    {#if change.conflict !== plan!.changes[place - 1]?.conflict}
      <div>
        <h2 class={{ error: change.conflict }}>
          {t(change.conflict ? "merge.conflicts" : "merge.changes")}
        </h2>
        <p class="muted">{t(change.conflict ? "merge.conflicts.hint" : "merge.changes.hint")}</p>
      </div>
    {/if}
    <label class="row change">
      <span class="row grow">
        <input type="checkbox" bind:checked={taken[place]} />
        <b class="number">{number(change.count)}</b>
        {@render named(change.before)}<ArrowRight size={14} />{@render named(change.after)}
        {#if change.before === change.after}<span class="muted">{t("merge.confirmed")}</span>{/if}
      </span>
      <span class="row tight">
        {#each explorer.pictures ? change.examples : [] as row (row)}
          <span class="example"><Thumbnail pictures={explorer.pictures} {row} /></span>
        {/each}
      </span>
    </label>
  {:else}
    <p class="muted">{t(plan ? "merge.nothing" : "loading")}</p>
  {/each}
</Dialog>

<style>
  .change {
    flex-wrap: wrap;
  }
  .grow {
    flex-basis: 280px;
  }
  b {
    min-width: 44px;
    padding-right: 6px;
    text-align: right;
  }
  .example {
    width: 44px;
    height: 44px;
    border-radius: 4px;
  }
</style>
