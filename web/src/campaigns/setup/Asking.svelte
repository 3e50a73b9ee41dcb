<script lang="ts">
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import IconButton from "../../components/IconButton.svelte";
  import NumberField from "../../components/NumberField.svelte";
  import TextField from "../../components/TextField.svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import type { Editor } from "./editor.svelte";
  import LongText from "./LongText.svelte";
  import Pick from "./Pick.svelte";
  import Section from "./Section.svelte";
  import Tick from "./Tick.svelte";

  const { editor, briefing }: { editor: Editor; briefing: Schema["Briefing"] } = $props();
  const { plan } = $derived(editor);
  const disabled = $derived(!editor.isDraft);
  const broadest = $derived(briefing.legend.filter(({ parent }) => parent === null));
  const zones = $derived(new Set([plan.timezone, "UTC", ...Intl.supportedValuesOf("timeZone")]));
  const nameOf = (code: number) => briefing.legend.find((entry) => entry.code === code)!.name;

  function promote(order: number[], place: number) {
    [order[place - 1], order[place]] = [order[place], order[place - 1]];
  }
</script>

<Section title={t("setup.asking")} hint={disabled ? t("setup.fixed") : undefined}>
  <TextField label={t("setup.name")} bind:value={plan.name} required maxlength={200} />
  <TextField label={t("setup.question")} bind:value={plan.question} maxlength={2000} />
  <LongText label={t("setup.rule")} bind:value={plan.rule} />
  {#if editor.view.points}
    <NumberField
      label={t("setup.plot")}
      hint={t("setup.plot.hint")}
      bind:value={plan.plot_metres}
      min={0.1}
      max={100_000}
      step="any"
      {disabled}
    />
  {/if}
  <Pick
    label={t(`setup.timezone.${plan.kind}`)}
    bind:value={plan.timezone}
    options={[...zones].map((zone) => [zone, zone])}
    {disabled}
  />
  {#if plan.kind !== "game"}
    <div class="pair">
      <label class="field">
        {t("setup.seasons")}
        <input
          value={plan.seasons.join(", ")}
          placeholder={t("setup.seasons.hint")}
          {disabled}
          onchange={({ currentTarget: { value } }) =>
            (plan.seasons = value.split(",").flatMap((season) => season.trim() || []))}
        />
      </label>
      <Pick
        label={t("setup.priority")}
        disabled={!plan.seasons.length}
        bind:value={
          () => (typeof plan.priority === "string" ? plan.priority : "own"),
          (rule) => (plan.priority = rule === "own" ? broadest.map(({ code }) => code) : rule!)
        }
        options={(["greenest", "wettest", "own"] as const).map((rule) => [
          rule,
          t(`setup.priority.${rule}`),
        ])}
      />
    </div>
    {#if plan.seasons.length && typeof plan.priority !== "string"}
      {const order = $derived(plan.priority as number[])}
      <ol class="box" aria-label={t("setup.priority")}>
        {#each order as code, place (code)}
          <li class="row">
            <span class="grow clip">{place + 1}. {nameOf(code)}</span>
            <IconButton
              icon={ArrowUp}
              title={t("setup.priority.up", { name: nameOf(code) })}
              onclick={() => place && promote(order, place)}
            />
          </li>
        {/each}
      </ol>
    {/if}
  {/if}
  <Tick
    label={t("setup.validation")}
    hint={t("setup.validation.hint")}
    bind:checked={plan.validation}
    disabled={disabled || Boolean(editor.view.model)}
  />
</Section>
