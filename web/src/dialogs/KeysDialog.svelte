<script lang="ts">
  import Dialog from "../components/Dialog.svelte";
  import { t } from "../lib/messages";
  import { ACTIONS, titleOf, type ActionName } from "../state/actions";

  const named = (Object.keys(ACTIONS) as ActionName[]).filter(
    (name) => !ACTIONS[name].keys[0].includes("Arrow"),
  );
  const entries = [
    ["1 … 0", t("keys.label")],
    ["⇧1 … ⇧0", t("keys.labelMore")],
    ["← → ↑ ↓", t("keys.gallery")],
    ["⇧ ← → ↑ ↓", t("keys.outline")],
    ...named.map((name) => [ACTIONS[name].keys[0], t(titleOf(name))]),
  ];
</script>

<Dialog title={t("action.keys")} wide>
  <p class="muted">{t("keys.mouse")}</p>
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
