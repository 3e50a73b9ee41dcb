<!-- The class that each of a column's values stands for, where it is not named like one. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import Pick from "./Pick.svelte";

  interface Props {
    briefing: Schema["Briefing"];
    values: string[];
    classes: Record<string, string>;
  }
  let { briefing, values, classes = $bindable() }: Props = $props();
  const MOST = 30;
  const options = $derived([
    ...(briefing.kind === "game"
      ? (["yes", "no"] as const).map((word) => [word, t(`play.${word}`)] as const)
      : briefing.legend.map(({ code, name }) => [String(code), name] as const)),
    ["cannot tell", t("setup.meanings.unused")] as const,
  ]);
  const known = $derived([...options.flat(), ...briefing.legend.map(({ name }) => name)]);
  const isKnown = (value: string) => known.some((own) => own.toLowerCase() === value.toLowerCase());

  function mean(value: string, meaning: string | null) {
    const others = Object.entries(classes).filter(([own]) => own !== value);
    classes = Object.fromEntries(meaning === null ? others : [...others, [value, meaning]]);
  }
</script>

{#if values.length && values.length <= MOST}
  <details open={!values.every(isKnown)}>
    <summary class="muted">{t("setup.meanings")}</summary>
    <div class="pair">
      {#each values as value (value)}
        <Pick
          label={value}
          bind:value={() => classes[value] ?? null, (meaning) => mean(value, meaning)}
          none={t("setup.meanings.same")}
          {options}
        />
      {/each}
    </div>
  </details>
{/if}
