<!-- The legend as a tree of radio buttons. Only classes with none below them can be chosen. -->
<script lang="ts">
  import { tick } from "svelte";
  import { t } from "../../lib/messages";
  import { shortcut } from "./keys";
  import { rowsOf, search, withParents, type LandClass, type Row } from "./legend";

  interface Props {
    legend: LandClass[];
    value?: number | "cannot-tell";
    label?: string;
    /** What "cannot tell" is called; with null, it is not offered. */
    unsure?: string | null;
    /** Whether it listens to the whole page for digits, X and /. Only one on a page should. */
    keys?: boolean;
    onpick?: (value: number | "cannot-tell") => void;
  }
  let {
    legend,
    value = $bindable(),
    label = t("desk.class"),
    unsure = t("desk.unsure"),
    keys = false,
    onpick,
  }: Props = $props();

  const id = $props.id();
  const LONG = 8;
  let words = $state("");
  let typed = $state("");
  let field = $state<HTMLInputElement>();
  let browsing = false;
  const rows = $derived(rowsOf(legend));
  const found = $derived(search(rows, words).filter((row) => row.keys.startsWith(typed)));
  const shown = $derived(words || typed ? withParents(rows, found) : rows);

  export function clear() {
    words = typed = "";
  }

  async function pick(choice: number | "cannot-tell") {
    value = choice;
    clear();
    onpick?.(choice);
    await tick();
    document.getElementById(`${id}-${choice}`)?.focus();
  }

  /** Arrow keys click too, but only pass through a class on their way. */
  async function onclick({ currentTarget }: Event, choice: number | "cannot-tell") {
    value = choice;
    if (!browsing) onpick?.(choice);
    await tick();
    (currentTarget as HTMLInputElement).checked = value === choice;
  }

  function type(digit: string) {
    const leading = (start: string) => rows.filter((row) => row.leaf && row.keys.startsWith(start));
    typed = [typed + digit, digit].find((start) => leading(start).length) ?? "";
    words = "";
    const whole = leading(typed).find((row) => row.keys === typed);
    if (whole) pick(whole.code);
  }

  function onkeydown(event: KeyboardEvent) {
    browsing = event.key.startsWith("Arrow");
    const key = keys && shortcut(event);
    if (!key) return;
    if (/^\d$/.test(key)) type(key);
    else if (key === "x" && unsure) pick("cannot-tell");
    else if (key === "/" && field) field.focus();
    else if (key === "backspace" && typed) typed = typed.slice(0, -1);
    else if (key === "escape" && typed) typed = "";
    else return;
    event.preventDefault();
  }

  function onsearch(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (words.trim() && found.length) pick(found[0].code);
  }
</script>

<svelte:window {onkeydown} onkeyup={() => (browsing = false)} />

{#snippet radio(choice: number | "cannot-tell", name: string, row?: Row)}
  <input
    type="radio"
    id="{id}-{choice}"
    name={id}
    aria-label={name}
    aria-describedby={row?.description ? `${id}-${choice}-about` : undefined}
    checked={value === choice}
    onclick={(event) => onclick(event, choice)}
  />
{/snippet}

{#snippet text(row: Row)}
  <i class="swatch" style:background={row.colour}></i>
  <span class="grow">
    {row.name}
    {#if row.description}
      <span class="muted about" id="{id}-{row.code}-about">{row.description}</span>
    {/if}
  </span>
  {#if keys}<kbd class="wide-only" aria-hidden="true">{row.keys}</kbd>{/if}
{/snippet}

<div class="picker">
  {#if rows.length > LONG}
    <input
      type="search"
      aria-label={t("desk.search")}
      placeholder={t("desk.search")}
      bind:this={field}
      bind:value={words}
      oninput={() => (typed = "")}
      onkeydown={onsearch}
    />
  {/if}
  <div class="group" role="radiogroup" aria-label={label}>
    <div class="tree">
      {#each shown as row (row.code)}
        {#if row.leaf}
          <label class={["row", { first: words && row === found[0] }]} style:--depth={row.depth}>
            {@render radio(row.code, row.title, row)}{@render text(row)}
          </label>
        {:else}
          <div class="row parent" style:--depth={row.depth}>{@render text(row)}</div>
        {/if}
      {:else}
        <p class="muted" role="status">{t("desk.noMatch")}</p>
      {/each}
    </div>
    {#if unsure}
      <label class="row">
        {@render radio("cannot-tell", unsure)}<span class="grow">{unsure}</span>
        {#if keys}<kbd class="wide-only" aria-hidden="true">X</kbd>{/if}
      </label>
    {/if}
  </div>
</div>

<style>
  .picker,
  .group {
    display: flex;
    flex-direction: column;
    gap: 6px;
    min-height: 0;
  }
  .tree {
    overflow: auto;
    border-bottom: 1px solid var(--line);
    padding-bottom: 4px;
  }
  .row {
    min-height: 28px;
    padding: 3px 6px 3px calc(6px + 16px * var(--depth, 0));
    border-radius: var(--radius);
    overflow-wrap: anywhere;
  }
  label {
    flex: none;
    cursor: pointer;
  }
  label:hover,
  .first {
    background: var(--raised);
  }
  label:has(:checked) {
    background: color-mix(in srgb, var(--accent) 15%, transparent);
  }
  [type="radio"] {
    outline-offset: 2px;
    scroll-margin: 60px;
  }
  .parent {
    font-weight: 600;
  }
  .about {
    display: block;
    font-weight: 400;
  }
  p {
    padding: 6px;
  }
  @media (pointer: coarse) {
    label.row {
      min-height: 42px;
    }
  }
</style>
