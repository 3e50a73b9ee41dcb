<script lang="ts">
  import type { Schema } from "../../lib/api";

  const { briefing }: { briefing: Schema["Briefing"] } = $props();
</script>

<p>{briefing.name}</p>
