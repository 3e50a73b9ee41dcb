<script lang="ts">
  import GraduationCap from "@lucide/svelte/icons/graduation-cap";
  import Plus from "@lucide/svelte/icons/plus";
  import X from "@lucide/svelte/icons/x";
  import IconButton from "../../components/IconButton.svelte";
  import NumberField from "../../components/NumberField.svelte";
  import TextField from "../../components/TextField.svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { asTree } from "../../lib/tree";
  import type { Editor } from "./editor.svelte";
  import LongText from "./LongText.svelte";
  import Percent from "./Percent.svelte";
  import Pick from "./Pick.svelte";
  import { MATERIALS, studyCycles, withoutCycle } from "./plans";
  import Section from "./Section.svelte";
  import Tick from "./Tick.svelte";

  const { editor, briefing }: { editor: Editor; briefing: Schema["Briefing"] } = $props();
  const { training } = $derived(editor.plan);
  const { cycles, orders } = $derived(training);
  const { counts } = $derived(editor.view);
  const disabled = $derived(!editor.isDraft);
  const tree = $derived(
    briefing.legend.map((own) => ({ id: own.code, parent_id: own.parent ?? null })),
  );
  const depth = $derived(Math.max(...asTree(tree).map((entry) => entry.depth)) + 1);
  const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);
  let added: unknown = $state.raw();

  function addCycle() {
    for (const order of orders) order.push(cycles.length);
    const title = t("setup.cycle", { n: cycles.length + 1 });
    added = cycles[cycles.push({ title, lesson: "", unlocks: [], practice: 0 }) - 1];
  }

  function removeCycle(place: number) {
    cycles.splice(place, 1);
    training.orders = cycles.length > 1 ? withoutCycle(orders, place) : [];
  }

  function addGroup() {
    if (!orders.length) orders.push(upTo(cycles.length));
    orders.push(upTo(cycles.length));
  }

  function unlock(cycle: Schema["Cycle"], material: (typeof MATERIALS)[number], on: boolean) {
    cycle.unlocks = MATERIALS.filter((own) =>
      own === material ? on : cycle.unlocks.includes(own),
    );
  }
</script>

<Section title={t("setup.training")} hint={t("setup.training.hint", counts)}>
  {#each cycles as cycle, place (cycle)}
    <details class="box" open={cycle === added}>
      <summary>
        {place + 1}. {cycle.title}
        <span class="muted">
          {cycle.unlocks.map((own) => t(`play.material.${own}`)).join(", ")}
        </span>
      </summary>
      <div class="stack">
        <div class="row end">
          <TextField label={t("setup.cycle.title")} bind:value={cycle.title} maxlength={200} />
          <IconButton
            icon={X}
            title={t("setup.cycle.remove")}
            {disabled}
            onclick={() => removeCycle(place)}
          />
        </div>
        <LongText label={t("setup.cycle.lesson")} bind:value={cycle.lesson} />
        <span>{t("setup.cycle.unlocks")}</span>
        <div class="pair" role="group" aria-label={t("setup.cycle.unlocks")}>
          {#each MATERIALS as material (material)}
            <Tick
              label={t(`play.material.${material}`)}
              {disabled}
              bind:checked={
                () => cycle.unlocks.includes(material), (on) => unlock(cycle, material, on)
              }
            />
          {/each}
        </div>
        <NumberField
          label={t("setup.cycle.practice")}
          bind:value={cycle.practice}
          min={0}
          max={200}
        />
      </div>
    </details>
  {/each}
  {#if editor.isDraft}
    <div class="row wrap">
      <button type="button" disabled={cycles.length === 20} onclick={addCycle}>
        <Plus size={15} />{t("setup.cycle.add")}
      </button>
      {#if !cycles.length && editor.plan.kind !== "game"}
        <button type="button" onclick={() => Object.assign(training, studyCycles(counts.practice))}>
          <GraduationCap size={15} />{t("setup.study")}
        </button>
      {:else if cycles.length > 1}
        <button type="button" onclick={addGroup}><Plus size={15} />{t("setup.group.add")}</button>
      {/if}
    </div>
  {/if}
  {#if orders.length}
    <div class="pair">
      {#each orders as order, group (group)}
        <div class="row end">
          <label class="field">
            {t("setup.group", { n: group + 1 })}
            <input
              value={order.map((place) => place + 1).join(", ")}
              {disabled}
              onchange={({ currentTarget: input }) => {
                const typed = (input.value.match(/\d+/g) ?? []).map((n) => Number(n) - 1);
                const isWhole =
                  String(typed.toSorted((a, b) => a - b)) === String(upTo(cycles.length));
                input.setCustomValidity(
                  isWhole ? "" : t("setup.group.whole", { n: cycles.length }),
                );
                if (input.reportValidity()) orders[group] = typed;
              }}
            />
          </label>
          <IconButton
            icon={X}
            title={t("setup.group.remove", { n: group + 1 })}
            {disabled}
            onclick={() => orders.splice(group, 1)}
          />
        </div>
      {/each}
    </div>
  {/if}
  {#if cycles.length}
    <Pick
      label={t("setup.released")}
      bind:value={training.released}
      none={t("setup.released.all")}
      options={upTo(cycles.length + 1).map((count) => [
        count,
        count ? t("setup.released.some", { count }) : t("setup.released.none"),
      ])}
    />
  {/if}
  <Tick
    label={t("setup.exam")}
    hint={t("setup.exam.hint")}
    bind:checked={() => training.pass_mark !== null, (on) => (training.pass_mark = on ? 0.7 : null)}
  />
  {#if training.pass_mark !== null}
    <Percent label={t("setup.exam.mark")} bind:value={training.pass_mark} min={1} max={100} />
    <NumberField label={t("setup.exam.size")} bind:value={training.exam_size} min={1} max={200} />
    <NumberField
      label={t("setup.exam.practice")}
      bind:value={training.practice}
      min={0}
      max={200}
    />
  {/if}
  {#if depth > 1}
    <Pick
      label={t("setup.marking")}
      bind:value={training.level}
      none={t("setup.marking.finest")}
      options={upTo(depth).map((n) => [n + 1, t("setup.level.n", { n: n + 1 })])}
    />
  {/if}
</Section>

<style>
  .pair[role="group"] {
    align-items: center;
  }
  summary span {
    margin-left: 8px;
  }
</style>
