<!-- One patch: its name, what is thought of it, and its history. -->
<script lang="ts">
  import CircleHelp from "@lucide/svelte/icons/circle-help";
  import History from "@lucide/svelte/icons/history";
  import Action from "../components/Action.svelte";
  import Popover from "../components/Popover.svelte";
  import { api, data, type Schema } from "../lib/api";
  import { percent, t, type Message } from "../lib/messages";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";

  let { explorer, row }: { explorer: Explorer; row: number } = $props();
  let patch = $state.raw<Schema["PatchView"]>();

  $effect(() => {
    void explorer.labels.view;
    let current = true;
    const params = { path: { ...explorer.params.path, row } };
    data(api.GET("/api/branches/{branch_id}/patches/{row}", { params })).then((found) => {
      if (current) patch = found;
    }, notices.fail);
    return () => (current = false);
  });

  const facts = $derived.by(() => {
    const { pick, labels, guide, model, suggested } = explorer;
    const likely = pick?.kind === "mistakes" && pick.likely?.[pick.rows.indexOf(row)];
    const sure = percent((guide.advice?.confidence[row] ?? 0) / 100);
    return [
      suggested[row]
        ? `${t("patch.suggested", { name: project.className(suggested[row]) })} (${sure})`
        : project.className(labels.now.classes[row] || (labels.now.origins[row] ? -1 : 0)),
      likely && t("patch.likely", { name: project.className(likely) }),
      model?.classes[row] && t("patch.model", { name: project.className(model.classes[row]) }),
    ].filter(Boolean);
  });
</script>

<div class="row tight facts">
  <div class="grow">
    {#if explorer.isBlind}
      <p class="muted">{t("check.blind")}</p>
    {:else}
      <p class="clip">{facts.join(" · ")}</p>
      <p class="muted clip wide-only">{patch ? `${patch.source} / ${patch.id}` : "…"}</p>
    {/if}
  </div>
  <Action name="untold" icon={CircleHelp} />
  {#if patch && !explorer.isBlind}
    <Popover icon={History} title={t("patch.history")}>
      {#each patch.history.toReversed() as given, place (place)}
        <div class={{ undone: given.undone }}>
          <p>{project.className(given.class_id ?? (given.answer === "cannot-tell" ? -1 : 0))}</p>
          <p class="muted">
            {t(`origin.${given.how}` as Message)} · {given.branch} · {new Date(
              given.at * 1000,
            ).toLocaleString()}
          </p>
        </div>
      {:else}
        <p class="muted">{t("patch.noHistory")}</p>
      {/each}
    </Popover>
  {/if}
</div>

<style>
  .facts {
    padding: 5px 8px 5px 12px;
    border-top: 1px solid var(--line);
  }
  .undone {
    text-decoration: line-through;
  }
</style>
