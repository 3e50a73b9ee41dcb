<script lang="ts">
  import { t } from "../../lib/messages";

  const { name, own, simulated }: { name: string; own: boolean; simulated: boolean } = $props();
</script>

<span class="row">
  <bdi class="clip">{name}</bdi>
  {#if own}<span class="muted own">{t("board.you")}</span>{/if}
  {#if simulated}<span class="muted">{t("board.simulated")}</span>{/if}
</span>

<style>
  .muted {
    flex: none;
  }
  .own {
    color: var(--accent);
  }
</style>
