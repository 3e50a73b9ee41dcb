<script lang="ts">
  import Scan from "@lucide/svelte/icons/scan";
  import Dialog from "../components/Dialog.svelte";
  import NumberField from "../components/NumberField.svelte";
  import PathField from "../components/PathField.svelte";
  import TextField from "../components/TextField.svelte";
  import { api, data, unquoted } from "../lib/api";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";

  const COLLECTIONS = ["sentinel-2", "landsat", "elevation"] as const;
  const CATALOGS = ["earth-search", "planetary-computer"] as const;
  const camera = app.viewer?.facts && app.viewer.camera;

  // The last request is offered again: a fetch that was stopped resumes if it is the same.
  const form = $state({
    area: "",
    dates: "",
    collection: "sentinel-2",
    ownCollection: "",
    catalog: "",
    ownCatalog: "",
    cloud: 60,
    elevation: false,
    ...JSON.parse(sessionStorage.fetching ?? "{}"),
  });
  const isDated = $derived(form.collection !== "elevation");

  async function submit() {
    sessionStorage.fetching = JSON.stringify(form);
    const body = {
      area: unquoted(form.area),
      dates: isDated ? form.dates.trim() : "",
      collection: form.collection === "other" ? form.ownCollection.trim() : form.collection,
      catalog: (form.catalog === "other" ? form.ownCatalog.trim() : form.catalog) || null,
      max_cloud: form.cloud ?? 60,
      elevation: isDated && form.elevation,
    };
    app.follow(await data(api.POST("/api/imagery/fetches", { body })));
  }
</script>

<Dialog title={t("action.fetch")} verb={t("fetch")} {submit}>
  <p class="muted">{t("fetch.intro")}</p>
  <div class="row">
    <PathField
      label={t("fetch.area")}
      bind:value={form.area}
      placeholder={t("fetch.area.hint")}
      required
    />
    {#if camera}
      <button
        type="button"
        onclick={() =>
          (form.area = camera
            .bounds()
            .map((value) => value.toFixed(4))
            .join(", "))}
      >
        <Scan size={14} />{t("fetch.view")}
      </button>
    {/if}
  </div>
  <div class="row">
    <label class="field">
      {t("fetch.collection")}
      <select bind:value={form.collection}>
        {#each COLLECTIONS as value (value)}<option {value}>
            {t(`collection.${value}`)}
          </option>{/each}
        <option value="other">{t("other")}</option>
      </select>
    </label>
    <label class="field">
      {t("fetch.catalog")}
      <select bind:value={form.catalog}>
        <option value="">{t("automatic")}</option>
        {#each CATALOGS as value (value)}<option {value}>{t(`catalog.${value}`)}</option>{/each}
        <option value="other">{t("other")}</option>
      </select>
    </label>
  </div>
  {#if form.collection === "other"}
    <TextField label={t("fetch.ownCollection")} bind:value={form.ownCollection} required />
  {/if}
  {#if form.catalog === "other"}
    <TextField label={t("fetch.ownCatalog")} bind:value={form.ownCatalog} type="url" required />
  {/if}
  {#if isDated}
    <TextField
      label={t("facts.dates")}
      bind:value={form.dates}
      placeholder={t("period.hint")}
      required
    />
    <NumberField
      label={t("fetch.cloud")}
      hint={t("fetch.cloud.hint")}
      bind:value={form.cloud}
      min="0"
      max="100"
    />
    <label class="row">
      <input type="checkbox" bind:checked={form.elevation} />{t("fetch.elevation")}
    </label>
  {/if}
</Dialog>

<style>
  div {
    align-items: end;
  }
</style>
