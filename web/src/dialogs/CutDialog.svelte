<script lang="ts">
  import { untrack } from "svelte";
  import Dialog from "../components/Dialog.svelte";
  import { api, data } from "../lib/api";
  import { when } from "../lib/charts";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import type { Viewer } from "../state/viewer.svelte";
  import PatchFields from "./PatchFields.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  const { id, scene, scenes, facts, entry } = untrack(() => viewer);
  const { width, height } = facts!;
  const name = scenes.length > 1 && scenes[scene].time ? when(scenes[scene]) : entry!.name;

  // A small scene in patches of the usual size would leave next to nothing to plot.
  const fitting = 2 ** Math.max(1, Math.floor(Math.log2(Math.sqrt(width * height) / 20)));
  let size = $state<number | null>(fitting < 64 ? fitting : null);
  let encoder = $state("");
  let dataset = $state("");
  const count = $derived(Math.ceil(width / (size || 64)) * Math.ceil(height / (size || 64)));

  async function submit() {
    const params = { path: { entry_id: id!, scene } };
    const body = { size, encoder: encoder || null, dataset: dataset || null };
    app.follow(
      await data(api.POST("/api/imagery/{entry_id}/scenes/{scene}/patches", { params, body })),
    );
  }
</script>

<Dialog title={t("action.cut")} verb={t("cut.verb")} {submit}>
  <p class="muted">{t("cut.intro", { name })}</p>
  <PatchFields bind:size bind:encoder bind:dataset hint={t("cut.count", { count })} />
</Dialog>
