<!-- A part of the app that is downloaded only when it is shown. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import { t } from "../../lib/messages";
  import Message from "./Message.svelte";

  const { load, children }: { load: () => Promise<{ default: T }>; children: Snippet<[T]> } =
    $props();
</script>

{#await load() then { default: part }}
  {@render children(part)}
{:catch}
  <!-- A browser remembers that an import failed, until the page is loaded again. -->
  <Message title={t("play.trouble")} text={t("play.unreachable")} retry={() => location.reload()} />
{/await}
