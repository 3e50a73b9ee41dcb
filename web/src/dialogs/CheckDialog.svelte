<script lang="ts">
  import { untrack } from "svelte";
  import Choices from "../components/Choices.svelte";
  import Dialog from "../components/Dialog.svelte";
  import NumberField from "../components/NumberField.svelte";
  import { t } from "../lib/messages";
  import { SUGGESTED, tally } from "../lib/selection";
  import type { Explorer } from "../state/explorer.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const accepted = $derived(tally(explorer.labels.now.origins, explorer.visible)[SUGGESTED]);
  let of = $state<"open" | "accepted">(untrack(() => (accepted ? "accepted" : "open")));
  let count = $state(100);

  async function submit() {
    if (of === "accepted" || (await explorer.guide.start()))
      await explorer.guide.startCheck(of, count);
  }
</script>

<Dialog title={t("guide.check")} verb={t("start")} {submit}>
  <p class="muted">{t("check.intro")}</p>
  <Choices
    label={t("guide.check")}
    bind:value={of}
    options={[
      {
        value: "accepted",
        name: t("check.accepted"),
        hint: t("check.accepted.hint", { count: accepted }),
        disabled: !accepted,
      },
      { value: "open", name: t("check.open"), hint: t("check.open.hint") },
    ]}
  />
  <NumberField
    label={t("gallery.howMany")}
    hint={t("check.size.hint")}
    bind:value={count}
    min="1"
    max="5000"
  />
</Dialog>
