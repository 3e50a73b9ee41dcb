<script lang="ts">
  import { percent, t } from "../../lib/messages";
  import type { Turn } from "./courier";

  const { turn }: { turn: Turn } = $props();
  const marks = $derived(turn.marks.map(percent).join(" · "));
</script>

{#if marks && turn.pass_mark}
  <p class="prose">{t("play.marks", { marks, needed: percent(turn.pass_mark) })}</p>
{/if}
