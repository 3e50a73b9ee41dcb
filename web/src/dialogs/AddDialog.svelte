<script lang="ts">
  import Choices from "../components/Choices.svelte";
  import Dialog from "../components/Dialog.svelte";
  import PathField from "../components/PathField.svelte";
  import { api, data, unquoted, type Schema } from "../lib/api";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import PatchFields from "./PatchFields.svelte";

  const KINDS = ["imagery", "labels", "predictions"] as const;
  let kind = $state<(typeof KINDS)[number]>("imagery");
  let path = $state("");
  let size = $state<number | null>(null);
  let encoder = $state("");
  let dataset = $state("");
  let column = $state("");
  let legend = $state("");
  let folders = $state(false);

  async function submit() {
    const typed = unquoted(path);
    const options: Schema["Addition"] =
      kind === "imagery"
        ? { size, encoder: encoder || null, dataset: dataset || null, folder_labels: folders }
        : {
            [kind]: typed,
            dataset: app.explorer!.dataset.name,
            column: column || null,
            legend: legend.trim() || null,
          };
    const body = { paths: kind === "imagery" ? [typed] : [], options };
    app.follow(await data(api.POST("/api/additions", { body })));
  }
</script>

<Dialog title={t("add.title")} verb={t("add")} {submit}>
  {#if app.explorer}
    <Choices
      label={t("add.title")}
      bind:value={kind}
      options={KINDS.map((value) => ({
        value,
        name: t(`add.${value}`),
        hint: t(`add.${value}.hint`),
      }))}
    />
  {:else}
    <p class="muted">{t("add.imagery.hint")}</p>
  {/if}
  <PathField label={t("add.path")} bind:value={path} required />
  {#if kind === "imagery"}
    <PatchFields bind:size bind:encoder bind:dataset hint={t("add.size.hint")} />
    <label class="row"><input type="checkbox" bind:checked={folders} />{t("add.folders")}</label>
  {:else}
    <PathField label={t("add.legend")} bind:value={legend} />
    <label class="field">
      {t("add.column")}<input bind:value={column} placeholder={t("optional")} />
    </label>
  {/if}
</Dialog>
