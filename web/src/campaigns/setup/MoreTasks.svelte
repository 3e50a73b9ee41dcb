<!-- A model's classes for the tasks, and further tasks. -->
<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import type { ComponentProps } from "svelte";
  import PathField from "../../components/PathField.svelte";
  import { unquoted, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { Attempt } from "./attempt.svelte";
  import type { Editor } from "./editor.svelte";
  import Outcome from "./Outcome.svelte";
  import Pick from "./Pick.svelte";
  import Section from "./Section.svelte";
  import Source from "./Source.svelte";
  import Tick from "./Tick.svelte";

  const { editor }: { editor: Editor } = $props();
  const { view, plan } = $derived(editor);
  const [modelling, growing] = [new Attempt(), new Attempt()];
  let column = $state<string | null>(null);
  let [map, adding] = $state(["", false]);
  let found = $state.raw<ComponentProps<typeof Source>["found"]>();

  async function readModel() {
    const model: Schema["ModelForm"] = column ? { column } : { map: unquoted(map) };
    await editor.extend({ model }, modelling);
  }

  async function add() {
    if (await editor.extend({ tasks: found!.form }, growing)) [adding, found] = [false, undefined];
  }
</script>

{#if !plan.validation && (editor.isDraft || view.model)}
  <Section title={t("setup.model")} hint={t("setup.model.hint")}>
    {#if editor.isDraft}
      <div class="row wrap end">
        {#if view.columns.length}
          <Pick
            label={t("setup.model.from")}
            bind:value={column}
            none={t("setup.model.map")}
            options={view.columns.map((name) => [name, t("setup.model.column", { name })])}
          />
        {/if}
        {#if !column}<PathField label={t("setup.model.path")} bind:value={map} />{/if}
        <button type="button" disabled={!column && !map} onclick={() => modelling.run(readModel)}>
          {t("setup.file.read")}
        </button>
      </div>
      <Outcome of={modelling} />
    {/if}
    {#if view.model}
      <Tick
        label={t("setup.suggestions", { name: view.model })}
        hint={t("setup.suggestions.hint")}
        bind:checked={plan.suggestions}
        disabled={!editor.isDraft}
      />
    {/if}
  </Section>
{/if}

<Section
  title={t("setup.tasks")}
  hint={view.source && t("setup.tasks.source", { name: view.source })}
>
  <div class="row">
    <button type="button" aria-expanded={adding} onclick={() => (adding = !adding)}>
      <Plus size={15} />{t("setup.tasks.add")}
    </button>
  </div>
  {#if adding}
    {#if plan.validation}<p class="muted">{t("setup.tasks.sample")}</p>{/if}
    <Source bind:found />
    <Outcome of={growing} />
    <div class="row">
      <span class="grow"></span>
      <button type="button" class="primary" disabled={!found} onclick={() => growing.run(add)}>
        {t("add")}
      </button>
    </div>
  {/if}
</Section>
