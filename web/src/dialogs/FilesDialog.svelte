<!-- Adds files to the list of imagery or, given an entry, changes how its files are read. -->
<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import { untrack } from "svelte";
  import Dialog from "../components/Dialog.svelte";
  import PathField from "../components/PathField.svelte";
  import TextField from "../components/TextField.svelte";
  import { api, data, unquoted, type Schema } from "../lib/api";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import type { Entry } from "../state/viewer.svelte";

  let { entry: given }: { entry?: Entry } = $props();
  const entry = untrack(() => given);
  const SENSORS = ["sentinel-2", "landsat-oli", "landsat-tm"] as const;
  const MASKS = { "": "usual", "cloud,shadow,cirrus,snow": "snow", none: "none" } as const;
  const NUMBERS = ["scale", "offset", "nodata"] as const;

  const known: Schema["ReadingForm"] = entry?.reading ?? {};
  const textOf = (key: keyof typeof known) => [known[key] ?? []].flat().join(",");
  let paths = $state([""]);
  let name = $state(entry?.name ?? "");
  const texts = $state({
    sensor: textOf("sensor"),
    band_names: textOf("band_names"),
    bands: textOf("bands"),
    date: textOf("date"),
    timeline: textOf("timeline"),
    mask: textOf("mask"),
  });
  const numbers = $state({
    scale: known.scale,
    offset: known.offset,
    nodata: known.nodata,
    widen: known.widen,
  });

  async function submit() {
    const list = (text: string) =>
      text.trim() ? text.split(",").map((word) => word.trim()) : null;
    const reading = {
      ...numbers,
      sensor: texts.sensor || null,
      mask: texts.mask || null,
      date: texts.date.trim() || null,
      timeline: unquoted(texts.timeline) || null,
      band_names: list(texts.band_names),
      bands: list(texts.bands),
    };
    if (entry) {
      const params = { path: { entry_id: entry.id } };
      await api.PUT("/api/imagery/{entry_id}", { params, body: { name, reading } });
      return app.showEntry(entry.id, app.viewer?.scene);
    }
    const body = { name: name.trim(), reading, paths: paths.map(unquoted) };
    await app.showEntry(await data(api.POST("/api/imagery", { body })));
  }
</script>

<Dialog
  title={t(entry ? "action.reading" : "action.files")}
  verb={t(entry ? "save" : "add")}
  {submit}
>
  {#if !entry}
    <p class="muted">{t("files.intro")}</p>
    {#each paths.keys() as place (place)}
      <PathField
        label={place ? t("files.another", { number: place + 1 }) : t("files.path")}
        bind:value={paths[place]}
        required={!place}
      />
    {/each}
    <button type="button" class="quiet more" onclick={() => paths.push("")}>
      <Plus size={14} />{t("files.more")}
    </button>
  {/if}
  <TextField
    label={t("name")}
    bind:value={name}
    required={Boolean(entry)}
    placeholder={entry ? "" : t("optional")}
  />
  <details open={Boolean(entry)}>
    <summary>{t("reading.title")}</summary>
    <div class="stack">
      <p class="muted">{t("reading.intro")}</p>
      <div class="row">
        <label class="field">
          {t("facts.sensor")}
          <select bind:value={texts.sensor}>
            <option value="">{t("automatic")}</option>
            {#each SENSORS as value (value)}<option {value}>{t(`sensor.${value}`)}</option>{/each}
          </select>
        </label>
        <TextField label={t("reading.date")} bind:value={texts.date} placeholder="2021-07-08" />
      </div>
      <div class="row">
        {#each NUMBERS as key (key)}
          <label class="field">
            {t(`reading.${key}`)}
            <input
              type="number"
              step="any"
              bind:value={numbers[key]}
              placeholder={t("automatic")}
            />
          </label>
        {/each}
      </div>
      <div class="row">
        <TextField
          label={t("reading.names")}
          bind:value={texts.band_names}
          placeholder="blue, green, red, nir"
        />
        <TextField
          label={t("reading.only")}
          bind:value={texts.bands}
          placeholder={t("automatic")}
        />
      </div>
      <div class="row">
        <label class="field">
          {t("reading.mask")}
          <select bind:value={texts.mask}>
            {#each Object.entries(MASKS) as [value, key] (key)}
              <option {value}>{t(`mask.${key}`)}</option>
            {/each}
          </select>
        </label>
        <label class="field">
          {t("reading.widen")}
          <input type="number" min="0" max="2000" bind:value={numbers.widen} placeholder="0" />
        </label>
      </div>
      <PathField label={t("reading.timeline")} bind:value={texts.timeline} />
    </div>
  </details>
</Dialog>

<style>
  .more {
    align-self: start;
    margin: -8px 0 -4px;
  }
  summary {
    color: var(--muted);
    cursor: pointer;
  }
  details > div {
    padding-top: 8px;
  }
  .row {
    align-items: end;
  }
</style>
