<script lang="ts">
  import Dialog from "../components/Dialog.svelte";
  import NumberField from "../components/NumberField.svelte";
  import { t } from "../lib/messages";
  import type { Explorer } from "../state/explorer.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  let count = $state(100);
</script>

<Dialog
  title={t("action.diverse")}
  verb={t("diverse.verb")}
  submit={() => explorer.pickDiverse(count)}
>
  <p class="muted">{t("diverse.intro", { count: explorer.rows.length })}</p>
  <NumberField label={t("gallery.howMany")} bind:value={count} min="1" max="5000" data-first />
</Dialog>
