<script lang="ts">
  import GitBranch from "@lucide/svelte/icons/git-branch";
  import GitMerge from "@lucide/svelte/icons/git-merge";
  import Layers from "@lucide/svelte/icons/layers";
  import Trash from "@lucide/svelte/icons/trash-2";
  import Action from "../components/Action.svelte";
  import IconButton from "../components/IconButton.svelte";
  import { number, t } from "../lib/messages";
  import { asTree } from "../lib/tree";
  import { app } from "../state/app.svelte";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const branches = $derived(asTree(project.view!.datasets.flatMap(({ branches }) => branches)));
</script>

<section>
  <div class="row tight">
    <h2>{t("branches.title")}</h2>
    {#if explorer.branch?.parent_id}
      <IconButton
        icon={Trash}
        title={t("branch.remove")}
        onclick={() => (app.dialog = { name: "remove-branch" })}
      />
      <Action name="merge" icon={GitMerge} />
    {/if}
    <Action name="branch" icon={GitBranch} />
  </div>
  <ul>
    {#each branches as { id, name, count, depth } (id)}
      {const Icon = $derived(depth ? GitBranch : Layers)}
      <li>
        <button
          class="quiet"
          style:padding-left="{6 + 12 * Math.min(depth, 8)}px"
          aria-pressed={id === explorer.id}
          onclick={() => app.open({ branch: id }).catch(notices.fail)}
        >
          <Icon size={14} /><span class="grow clip">{name}</span><span class="number">
            {number(count)}
          </span>
        </button>
      </li>
    {/each}
  </ul>
</section>

<style>
  li button {
    gap: 8px;
    width: 100%;
    text-align: left;
  }
  .number {
    font-size: var(--small);
  }
</style>
