<script lang="ts">
  import Choices from "../components/Choices.svelte";
  import Dialog from "../components/Dialog.svelte";
  import PathField from "../components/PathField.svelte";
  import { api, data } from "../lib/api";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import type { Explorer } from "../state/explorer.svelte";
  import { notices } from "../state/notices.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const FORMATS = ["csv", "geopackage", "folders", "map", "training"] as const;
  const { placed, side, scenes } = $derived(explorer.dataset);
  const possible = $derived({
    csv: true,
    geopackage: placed,
    folders: side > 0,
    map: scenes,
    training: placed,
  });
  let format = $state<(typeof FORMATS)[number]>("csv");
  let suggestions = $state(false);
  let selected = $state(false);
  let reference = $state("");
  const forTraining = $derived(placed && (format === "training" || format === "folders"));

  async function submit() {
    await explorer.labels.settled();
    const selection = selected ? explorer.describe(explorer.pick, true) : null;
    const body = {
      format,
      suggestions,
      selection,
      keep_out: (forTraining && reference.trim()) || null,
    };
    const job = await data(
      api.POST("/api/branches/{branch_id}/exports", { params: explorer.params, body }),
    );
    app.followExport(job).catch(notices.fail);
  }
</script>

<Dialog title={t("export.title", { name: explorer.branch.name })} verb={t("export")} {submit}>
  <Choices
    label={t("export.format")}
    bind:value={format}
    options={FORMATS.map((value) => ({
      value,
      name: t(`export.${value}`),
      hint: t(`export.${value}.hint`),
      disabled: !possible[value],
    }))}
  />
  <label class="row">
    <input type="checkbox" bind:checked={suggestions} />{t("export.suggestions")}
  </label>
  {#if explorer.pick}
    <label class="row">
      <input type="checkbox" bind:checked={selected} />{t("export.selected", {
        count: explorer.rows.length,
      })}
    </label>
  {/if}
  {#if forTraining}<PathField label={t("export.keepOut")} bind:value={reference} />{/if}
</Dialog>
