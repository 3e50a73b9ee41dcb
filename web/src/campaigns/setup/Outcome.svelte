<!-- How an attempt is going, or why it was refused. -->
<script lang="ts">
  import Progress from "../../components/Progress.svelte";
  import type { Attempt } from "./attempt.svelte";

  const { of }: { of: Attempt } = $props();
  const reveal = (line: HTMLElement) => line.scrollIntoView({ block: "nearest" });
</script>

{#if of.job}<Progress job={of.job} />{/if}
{#if of.error}<p class="error" role="alert" {@attach reveal}>{of.error}</p>{/if}
