<!-- An answer or a ruling: its class in each season. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { rowsOf } from "../desk/legend";

  interface Props {
    briefing: Schema["Briefing"];
    choices: Schema["Vote"]["choices"];
    /** Whether experts have decided it, so that "cannot tell" is "unclassifiable". */
    ruled?: boolean;
  }
  const { briefing, choices, ruled }: Props = $props();
  const rows = $derived(rowsOf(briefing.legend));
</script>

<span class="choices">
  {#each choices as choice, place (place)}
    {const entry = $derived(rows.find(({ code }) => code === choice))}
    <span>
      <i class="swatch" style:background={entry?.colour ?? "var(--hover)"}></i>
      {#if briefing.seasons.length}<span class="muted">{briefing.seasons[place]}</span>{/if}
      {entry?.title ??
        t(`feedback.${choice === "maybe" ? "maybe" : ruled ? "unclassifiable" : "untold"}`)}
    </span>
  {/each}
</span>

<style>
  .choices {
    display: inline-flex;
    flex-direction: column;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  .swatch {
    margin-right: 3px;
    box-shadow: 0 0 0 1px #fff3;
  }
</style>
