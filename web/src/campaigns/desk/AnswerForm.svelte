<!-- A class for each season, confidence and a comment. It is emptied when `sight` changes. -->
<script lang="ts">
  import Bot from "@lucide/svelte/icons/bot";
  import { t } from "../../lib/messages";
  import ClassPicker from "./ClassPicker.svelte";
  import { isPressable, shortcut } from "./keys";
  import { rowsOf } from "./legend";
  import type { Answer, Briefing } from "./loading";

  type Choice = number | "cannot-tell";
  interface Props {
    briefing: Briefing;
    sight: number;
    suggestion?: number | null;
    unsure?: string;
    send: (answer: Answer) => void;
  }
  const { briefing, sight, suggestion, unsure = t("desk.unsure"), send }: Props = $props();
  const id = $props.id();
  const LEVELS = [1, 2, 3, 4, 5] as const;
  const { seasons } = $derived(briefing);
  const rows = $derived(rowsOf(briefing.legend));
  const nameOf = (choice?: Choice | null) =>
    choice === "cannot-tell" ? unsure : rows.find(({ code }) => code === choice)?.title;

  const blank = () => ({
    choices: Array<Choice | undefined>(seasons.length || 1).fill(undefined),
    season: 0,
    confidence: undefined as number | undefined,
    comment: "",
    lacking: false,
  });
  let form = $state(blank());
  let awaitsLevel = $state(false);
  let picker: ClassPicker;
  let comment: HTMLElement;
  let element: HTMLElement | undefined;
  const task = $derived(`${briefing.id} ${sight}`);
  let filled: string;
  $effect.pre(() => {
    if (filled === task) return;
    [filled, form, awaitsLevel] = [task, blank(), false];
    picker?.clear();
    // Or the next task's digits would be typed into a field.
    if (element?.querySelector("textarea:focus, [type=search]:focus")) element.focus();
  });

  function toLacking(): boolean {
    const lacking = form.choices.indexOf(undefined);
    if (lacking >= 0) form.season = lacking;
    return lacking >= 0;
  }

  function onsubmit(event: Event) {
    event.preventDefault();
    if ((form.lacking = toLacking())) return;
    const { choices, confidence, comment } = $state.snapshot(form);
    send({ choices: choices as Choice[], confidence, comment });
  }

  /** A digit after C is a confidence, so it is caught before the legend hears of it. */
  function onkeydowncapture(event: KeyboardEvent) {
    if (!awaitsLevel || event.key === "Shift") return;
    awaitsLevel = false;
    if (!/^[1-5]$/.test(event.key)) return;
    form.confidence = Number(event.key);
    event.preventDefault();
  }

  function onkeydown(event: KeyboardEvent) {
    const key = shortcut(event);
    const commented = event.target === comment && event.key === "Enter" && !event.shiftKey;
    if (commented || (key === "enter" && !isPressable(event))) {
      if (!event.repeat && !event.isComposing) onsubmit(event);
    } else if (key === "c") awaitsLevel = true;
    else if (key === "s") form.season = (form.season + 1) % form.choices.length;
    else if (key === "m") comment.focus();
    else return;
    event.preventDefault();
  }
</script>

<svelte:window {onkeydown} {onkeydowncapture} />

<form aria-label={t("desk.answer")} tabindex="-1" bind:this={element} {onsubmit}>
  {#if nameOf(suggestion)}
    <p class="row suggestion">
      <Bot size={16} /><span>{t("desk.suggestion", { name: nameOf(suggestion)! })}</span>
    </p>
  {/if}
  {#if seasons.length}
    <div class="seasons" role="group" aria-label={t("desk.seasons")}>
      {#each seasons as season, place (season)}
        <button
          type="button"
          aria-pressed={form.season === place}
          onclick={() => (form.season = place)}
        >
          <b class="clip">{season}</b>
          <span class="clip">{nameOf(form.choices[place]) ?? "–"}</span>
        </button>
      {/each}
    </div>
  {/if}
  <ClassPicker
    bind:this={picker}
    legend={briefing.legend}
    label={seasons[form.season]}
    {unsure}
    keys
    bind:value={form.choices[form.season]}
    onpick={toLacking}
  />
  <div class="row" role="radiogroup" aria-labelledby="{id}-confidence">
    <span class={["grow", awaitsLevel ? "awaited" : "muted"]} id="{id}-confidence">
      {t("desk.confidence")}
    </span>
    <span class="muted">{form.confidence ? t(`desk.level.${form.confidence as 1}`) : ""}</span>
    <span class="row tight">
      {#each LEVELS as level (level)}
        <label class="level" title={t(`desk.level.${level}`)}>
          <input
            type="radio"
            name={id}
            aria-label="{level}: {t(`desk.level.${level}`)}"
            bind:group={form.confidence}
            value={level}
          />{level}
        </label>
      {/each}
    </span>
  </div>
  <textarea
    rows="1"
    maxlength="2000"
    aria-label={t("desk.comment")}
    placeholder={t("desk.comment")}
    bind:this={comment}
    bind:value={form.comment}></textarea>
  <div class="foot">
    {#if form.lacking && form.choices[form.season] === undefined}
      <p class="error" role="alert">
        {seasons.length
          ? t("desk.lackingSeason", { name: seasons[form.season] })
          : t("desk.lacking")}
      </p>
    {/if}
    <button class="primary large">
      {t("desk.send")}
      {#if !seasons.length && nameOf(form.choices[0])}
        <span class="clip chosen">· {nameOf(form.choices[0])}</span>
      {/if}
    </button>
  </div>
</form>

<style>
  form {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 10px;
    outline: none;
  }
  .suggestion {
    padding: 6px 10px;
    border: 1px dashed var(--muted);
    border-radius: var(--radius);
  }
  .seasons {
    position: sticky;
    top: 0;
    z-index: 1;
    background: var(--panel);
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(100px, 1fr));
    gap: 4px;
  }
  .seasons button {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0;
    padding: 4px 8px;
  }
  .awaited {
    color: var(--accent);
  }
  .level {
    position: relative;
    display: grid;
    place-items: center;
    width: 30px;
    height: 30px;
    border-radius: var(--radius);
    background: var(--raised);
  }
  .level:has(:checked) {
    background: var(--accent);
    color: var(--on-accent);
  }
  .level:has(:focus-visible) {
    outline: 2px solid var(--text);
  }
  .level input {
    position: absolute;
    width: 100%;
    height: 100%;
    opacity: 0;
    cursor: pointer;
  }
  textarea {
    flex: none;
    max-height: 120px;
    resize: none;
    field-sizing: content;
  }
  .foot {
    position: sticky;
    bottom: 0;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    padding: 2px 0 10px;
    background: var(--panel);
  }
  .chosen {
    font-weight: 400;
  }
  @media (pointer: coarse) {
    .level {
      width: 40px;
      height: 40px;
    }
  }
  @media (min-width: 901px) {
    form {
      min-height: 360px;
    }
  }
</style>
