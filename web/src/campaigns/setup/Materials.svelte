<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import X from "@lucide/svelte/icons/x";
  import IconButton from "../../components/IconButton.svelte";
  import TextField from "../../components/TextField.svelte";
  import { t } from "../../lib/messages";
  import { project } from "../../state/project.svelte";
  import type { Editor } from "./editor.svelte";
  import FileButton from "./FileButton.svelte";
  import Hosts from "./Hosts.svelte";
  import LongText from "./LongText.svelte";
  import Pick from "./Pick.svelte";
  import { HOSTS, layerOf, type Layer } from "./plans";
  import { upload } from "./requests";
  import Section from "./Section.svelte";

  const { editor }: { editor: Editor } = $props();
  const { materials, kind } = $derived(editor.plan);
  const isGame = $derived(kind === "game");
  const options = $derived(project.view!.imagery.map(({ id, name }) => [id, name] as const));
  const keys = ["imagery", "series", "rainfall", "elevation"] as const;
  const kinds = $derived<Layer["kind"][]>(isGame ? ["imagery"] : ["imagery", "xyz", "wms"]);
  const isPreset = (layer: Layer) => !isGame && HOSTS.some(({ url }) => url === layer.url);

  /** The server reads the table that a name stands for, as it does for a campaign's file. */
  const sendGauge = (files: File[]) =>
    editor.attempt.run(async () => {
      materials.rain = (await upload(files)).file;
      await editor.save();
    });
</script>

<Section title={t("setup.materials")} hint={editor.view.places ? t("setup.materials.hint") : ""}>
  {#if editor.view.places}
    <div class="pair entries">
      {#each isGame ? keys.slice(0, 1) : keys as key (key)}
        <Pick
          label={t(`setup.materials.${key}`)}
          bind:value={materials[key]}
          none={t(key === "series" ? "setup.materials.same" : "setup.none")}
          {options}
        />
      {/each}
    </div>
    {#if !isGame && materials.rainfall === null}
      <div class="row wrap">
        <FileButton text={t("setup.gauge")} accept=".csv,.tsv,.xlsx" onfiles={sendGauge} />
        {#if Array.isArray(materials.rain) && materials.rain.length}
          <span>{t("setup.gauge.days", { count: materials.rain.length })}</span>
          <IconButton
            icon={X}
            title={t("setup.gauge.remove")}
            onclick={() => (materials.rain = [])}
          />
        {:else}
          <span class="muted">{t("setup.gauge.hint")}</span>
        {/if}
      </div>
    {/if}
  {/if}
  <LongText label={t("setup.background")} bind:value={materials.background} />
</Section>

{#if editor.view.places}
  <Section title={t("setup.layers")} hint={t(isGame ? "setup.layers.game" : "setup.layers.hint")}>
    {#if !isGame}<Hosts bind:layers={materials.layers} />{/if}
    {#each materials.layers as layer, place (layer)}
      {#if !isPreset(layer)}
        <div class="stack box" role="group" aria-label={t("setup.layer", { n: place + 1 })}>
          <div class="row end">
            <TextField label={t("setup.layer.name")} bind:value={layer.name} required />
            <Pick
              label={t("setup.layer.kind")}
              bind:value={layer.kind}
              options={kinds.map((own) => [own, t(`setup.layer.${own}`)])}
            />
            <IconButton
              icon={X}
              title={t("remove")}
              onclick={() => materials.layers.splice(place, 1)}
            />
          </div>
          {#if layer.kind === "imagery"}
            <Pick label={t("setup.layer.entry")} bind:value={layer.imagery} {options} />
          {:else}
            <TextField
              label={t("setup.layer.url")}
              bind:value={layer.url}
              required
              placeholder={layer.kind === "xyz"
                ? "https://host/{z}/{x}/{y}.png"
                : "https://host/wms"}
            />
            <div class="pair">
              {#if layer.kind === "wms"}
                <TextField label={t("setup.layer.layers")} bind:value={layer.layers} required />
              {/if}
              <TextField label={t("setup.layer.credit")} bind:value={layer.credit} required />
              <TextField label={t("setup.layer.captured")} bind:value={layer.captured} />
            </div>
          {/if}
        </div>
      {/if}
    {/each}
    <div class="row">
      <button type="button" onclick={() => materials.layers.push(layerOf({}))}>
        <Plus size={15} />{t("setup.layer.add")}
      </button>
    </div>
  </Section>
{/if}

<style>
  div.pair.entries {
    grid-template-columns: repeat(auto-fit, minmax(min(260px, 100%), 1fr));
  }
</style>
