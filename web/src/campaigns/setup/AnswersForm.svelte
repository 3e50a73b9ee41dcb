<script lang="ts">
  import { onMount, type ComponentProps } from "svelte";
  import Choices from "../../components/Choices.svelte";
  import NumberField from "../../components/NumberField.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { number, t } from "../../lib/messages";
  import { Attempt } from "./attempt.svelte";
  import type { Editor } from "./editor.svelte";
  import Meanings from "./Meanings.svelte";
  import Outcome from "./Outcome.svelte";
  import Pick from "./Pick.svelte";
  import { usualSplit } from "./plans";
  import Source from "./Source.svelte";

  interface Props {
    editor: Editor;
    briefing: Schema["Briefing"];
    ondone: () => void;
  }
  const { editor, briefing, ondone }: Props = $props();
  const attempt = new Attempt();
  let from = $state<"file" | "column">("file");
  let found = $state.raw<ComponentProps<typeof Source>["found"]>();
  let own = $state.raw<Schema["ColumnFacts"][]>([]);
  let note = $state<string | null>(null);
  onMount(() => {
    if (!editor.isDraft) return;
    const columns = api.GET("/api/campaigns/{campaign_id}/setup/columns", {
      params: editor.params,
    });
    attempt.run(async () => (own = (await data(columns)).filter(({ filled }) => filled)));
  });

  const columns = $derived(from === "column" ? own : (found?.facts.columns ?? []));
  const options = $derived(
    columns.map(
      ({ name, values }) =>
        [name, `${name} (${values.slice(0, 4).join(", ").slice(0, 80)})`] as const,
    ),
  );
  const seasons = $derived(editor.view.plan.seasons);
  let chosen = $derived.by(() => {
    const named = (wanted: string) =>
      columns.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())?.name ?? null;
    const likely =
      from === "file" ? [found?.facts.answers ?? ""] : ["reference", "class", "folder"];
    return seasons.length ? seasons.map(named) : [likely.map(named).find(Boolean) ?? null];
  });
  const known = $derived(
    Math.min(...chosen.map((name) => columns.find((one) => one.name === name)?.filled ?? 0)),
  );
  const values = $derived([
    ...new Set(columns.flatMap(({ name, values }) => (chosen.includes(name) ? values : []))),
  ]);
  let classes = $derived.by((): Record<string, string> => (void values, {}));
  const areTasks = $derived(from === "column" || found?.facts.kind === "table");
  let counts = $derived(usualSplit(known, areTasks, editor.view.counts.work));
  const uses = $derived(
    (["gold", "test", "exam", "practice"] as const).filter(
      (use) => editor.isDraft || use !== "test",
    ),
  );
  const rest = $derived(known - uses.reduce((sum, use) => sum + counts[use], 0));
  const isReady = $derived(rest >= 0 && rest < known);

  /** Gold gives way to the other uses. */
  function take(use: (typeof uses)[number], count: number) {
    const over = use === "gold" ? 0 : Math.max(0, count - counts[use] - rest);
    counts = { ...counts, gold: Math.max(0, counts.gold - over), [use]: count };
  }

  async function add() {
    const answers = { column: chosen as string[], classes, note, use: { ...counts, work: rest } };
    const file = from === "file" ? found!.form : {};
    if (await editor.extend({ answers: [{ ...file, ...answers }] }, attempt)) ondone();
  }

  /** Enter adds these, and does not save the page's form. */
  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (isReady) attempt.run(add);
  }
</script>

<div class="stack box">
  {#if own.length}
    <Choices
      label={t("setup.answers.from")}
      bind:value={from}
      options={(["file", "column"] as const).map((value) => ({
        value,
        name: t(`setup.answers.${value}`),
        hint: t(`setup.answers.${value}.hint`),
      }))}
    />
  {:else}
    <p class="muted">{t("setup.answers.file.hint")}</p>
  {/if}
  {#if from === "file"}<Source bind:found />{/if}
  {#if columns.length}
    <div class="pair">
      {#each chosen as column, place (place)}
        <Pick
          label={seasons[place]
            ? t("setup.answers.season", { season: seasons[place] })
            : t("setup.answers.class")}
          bind:value={() => column, (name) => (chosen = chosen.with(place, name))}
          none={t("setup.choose")}
          {options}
        />
      {/each}
      <Pick label={t("setup.answers.note")} bind:value={note} none={t("setup.none")} {options} />
    </div>
    <Meanings {briefing} {values} bind:classes />
  {:else if found}
    <p class="error">{t("setup.answers.bare")}</p>
  {/if}
  {#if known}
    <p>{t("setup.answers.split", { count: known })}</p>
    {#each uses as use (use)}
      <NumberField
        label={t(`setup.use.${use}`)}
        hint={t(`setup.use.${use}.hint`)}
        bind:value={() => counts[use], (count) => take(use, count ?? 0)}
        min={0}
        required={false}
        {onkeydown}
      />
    {/each}
  {/if}
  <Outcome of={attempt} />
  <div class="row">
    <span class={["grow", rest < 0 ? "error" : "muted"]}>
      {#if rest < 0}{t("setup.answers.over", { count: number(-rest) })}
      {:else if rest}{t(areTasks ? "setup.answers.stay" : "setup.answers.unused", { count: rest })}
      {/if}
    </span>
    <button type="button" onclick={ondone}>{t("cancel")}</button>
    <button
      type="button"
      class="primary"
      disabled={!isReady}
      aria-busy={attempt.busy}
      onclick={() => attempt.run(add)}
    >
      {t("add")}
    </button>
  </div>
</div>
