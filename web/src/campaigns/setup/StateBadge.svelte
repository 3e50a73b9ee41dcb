<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";

  const { state }: { state: Schema["Briefing"]["state"] } = $props();
</script>

<span class="muted" data-state={state}>{t(`campaigns.state.${state}`)}</span>

<style>
  span {
    flex: none;
    padding: 1px 8px;
    border-radius: 10px;
    background: var(--hover);
    color: var(--text);
  }
  [data-state="open"] {
    background: color-mix(in srgb, var(--accent) 15%, transparent);
    color: var(--accent);
  }
</style>
