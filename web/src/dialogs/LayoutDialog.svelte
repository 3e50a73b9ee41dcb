<script lang="ts">
  import Choices from "../components/Choices.svelte";
  import Dialog from "../components/Dialog.svelte";
  import NumberField from "../components/NumberField.svelte";
  import { t } from "../lib/messages";
  import { WHOLE } from "../lib/viewport";
  import type { Explorer } from "../state/explorer.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const METHODS = ["tsne", "umap"] as const;
  let method = $state<(typeof METHODS)[number]>("tsne");
  let by_labels = $state(false);
  const settings = $state({
    tsne: { perplexity: 15, tail: 1, iterations: 500 },
    umap: { neighbours: 15, min_distance: 0.1, iterations: 300 },
  });
  const { tsne, umap } = settings;

  async function submit() {
    await explorer.labels.settled();
    await explorer.layouts.start({ method, by_labels, ...settings[method] });
    explorer.camera = WHOLE;
  }
</script>

<Dialog title={t("action.layout")} verb={t("start")} {submit}>
  <Choices
    label={t("layout.label")}
    bind:value={method}
    options={METHODS.map((value) => ({
      value,
      name: t(`layout.${value}`),
      hint: t(`layout.${value}.hint`),
    }))}
  />
  {#if method === "tsne"}
    <NumberField
      label={t("layout.perplexity")}
      hint={t("layout.reach.hint")}
      bind:value={tsne.perplexity}
      min="2"
      max="200"
    />
    <NumberField
      label={t("layout.tail")}
      hint={t("layout.tail.hint")}
      bind:value={tsne.tail}
      min="0.1"
      max="4"
      step="0.1"
    />
  {:else}
    <NumberField
      label={t("layout.neighbours")}
      hint={t("layout.reach.hint")}
      bind:value={umap.neighbours}
      min="2"
      max="200"
    />
    <NumberField
      label={t("layout.distance")}
      hint={t("layout.distance.hint")}
      bind:value={umap.min_distance}
      min="0"
      max="1"
      step="0.01"
    />
  {/if}
  <NumberField
    label={t("layout.iterations")}
    bind:value={settings[method].iterations}
    min="10"
    max="10000"
  />
  <label class="row">
    <input type="checkbox" bind:checked={by_labels} />{t("layout.separate")}
  </label>
</Dialog>
