<script lang="ts">
  import NumberField from "../../components/NumberField.svelte";
  import { t } from "../../lib/messages";
  import type { Editor } from "./editor.svelte";
  import Percent from "./Percent.svelte";
  import Section from "./Section.svelte";

  const { editor }: { editor: Editor } = $props();
  const { plan } = $derived(editor);
  const named = (key: "least" | "most" | "threshold" | "gold" | "repeat" | "lease" | "rest") => ({
    label: t(`setup.ratings.${key}`),
    hint: t(`setup.ratings.${key}.hint`),
  });
</script>

<Section title={t("setup.ratings")}>
  <NumberField {...named("least")} bind:value={plan.least} min={1} max={1000} />
  <NumberField {...named("most")} bind:value={plan.most} min={1} max={1000} />
  <details>
    <summary class="muted">{t("setup.ratings.more")}</summary>
    <div class="stack">
      <Percent {...named("threshold")} bind:value={plan.threshold} min={50} max={100} />
      <Percent {...named("gold")} bind:value={plan.gold_share} min={1} max={50} />
      <Percent {...named("repeat")} bind:value={plan.repeat_share} min={0} max={30} />
      <NumberField {...named("lease")} bind:value={plan.lease_minutes} min={0} step="any" />
      <NumberField {...named("rest")} bind:value={plan.rest_minutes} min={0} step="any" />
    </div>
  </details>
</Section>
