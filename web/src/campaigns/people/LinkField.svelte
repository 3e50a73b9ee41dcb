<script lang="ts">
  import Copy from "@lucide/svelte/icons/copy";
  import { t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";

  const { url }: { url: string } = $props();
  let copied = $state("");
  const copy = () => navigator.clipboard.writeText(url).then(() => (copied = url), notices.fail);
</script>

<div class="row">
  <input
    class="grow"
    readonly
    value={url}
    aria-label={t("people.link")}
    onfocus={({ currentTarget }) => currentTarget.select()}
  />
  <button type="button" aria-live="polite" onclick={copy}>
    <Copy size={15} />{t(copied === url ? "people.copied" : "people.copy")}
  </button>
</div>
