<script lang="ts">
  import Dialog from "../components/Dialog.svelte";
  import { t } from "../lib/messages";
  import { ACTIONS, activeNames, keyOf, titleOf } from "../state/actions";
  import { app } from "../state/app.svelte";

  const named = activeNames().filter((name) => !ACTIONS[name].keys[0].includes("Arrow"));
  const groups = app.viewer
    ? [
        ["← →", t("keys.dates")],
        ["⇧ ← →", t("keys.clearDates")],
        ["↑ ↓", t("keys.entries")],
      ]
    : [
        ["1 … 0", t("keys.label")],
        ["⇧1 … ⇧0", t("keys.labelMore")],
        ["← → ↑ ↓", t("keys.gallery")],
        ["⇧ ← → ↑ ↓", t("keys.outline")],
      ];
  const entries = [...groups, ...named.map((name) => [keyOf(name), t(titleOf(name))])];
</script>

<Dialog title={t("action.keys")} wide>
  <p class="muted">{t(app.viewer ? "keys.map" : "keys.mouse")}</p>
  <ul>
    {#each entries as [key, title] (key)}<li class="row">
        <span class="grow">{title}</span><kbd>{key}</kbd>
      </li>{/each}
  </ul>
</Dialog>

<style>
  ul {
    columns: 280px;
    column-gap: 40px;
  }
  li {
    padding: 3px 0;
  }
</style>
