<script lang="ts">
  import Choices from "../components/Choices.svelte";
  import Dialog from "../components/Dialog.svelte";
  import NumberField from "../components/NumberField.svelte";
  import TextField from "../components/TextField.svelte";
  import { api, data, type Schema } from "../lib/api";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import type { Viewer } from "../state/viewer.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  const METHODS = ["median", "percentile", "medoid", "greenest", "wettest"] as const;
  const GROUPS = ["year", "season", "month"] as const;
  let method = $state<(typeof METHODS)[number]>("median");
  let percentile = $state<number | null>(25);
  let period = $state("");
  let by = $state<Schema["Compositing"]["by"]>(null);
  let inView = $state(false);

  const lacks = (...names: string[]) => !names.some((name) => viewer.measures.includes(name));
  const lacking = $derived({ greenest: lacks("ndvi"), wettest: lacks("ndwi", "mndwi") });

  async function submit() {
    const body = {
      method: method === "percentile" ? `p${percentile}` : method,
      period: period.trim() || null,
      by,
      area: inView ? viewer.camera?.bounds().join(",") : null,
    };
    const params = { path: { entry_id: viewer.id! } };
    app.follow(await data(api.POST("/api/imagery/{entry_id}/composites", { params, body })));
  }
</script>

<Dialog title={t("action.composite")} verb={t("start")} {submit}>
  <p class="muted">{t(viewer.facts?.masked ? "composite.intro" : "composite.unmasked")}</p>
  <Choices
    label={t("composite.method")}
    bind:value={method}
    options={METHODS.map((value) => ({
      value,
      name: t(`composite.${value}`),
      hint: t(`composite.${value}.hint`),
      disabled: lacking[value as keyof typeof lacking],
    }))}
  />
  {#if method === "percentile"}
    <NumberField label={t("composite.which")} bind:value={percentile} min="0" max="100" />
  {/if}
  <TextField label={t("composite.period")} bind:value={period} placeholder={t("period.hint")} />
  <label class="field">
    {t("composite.by")}
    <select bind:value={by}>
      <option value={null}>{t("by.all")}</option>
      {#each GROUPS as value (value)}<option {value}>{t(`by.${value}`)}</option>{/each}
    </select>
  </label>
  <label class="row"><input type="checkbox" bind:checked={inView} />{t("composite.inView")}</label>
</Dialog>
