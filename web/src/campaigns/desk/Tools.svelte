<!-- What to do with the tool in hand, and what the tools have given. -->
<script lang="ts">
  import Undo from "@lucide/svelte/icons/undo-2";
  import X from "@lucide/svelte/icons/x";
  import IconButton from "../../components/IconButton.svelte";
  import { t } from "../../lib/messages";
  import { isPressable, shortcut } from "./keys";
  import type { Sitting } from "./sitting.svelte";
  import { amountOf } from "./words";

  const { sitting }: { sitting: Sitting } = $props();
  const { tool, draft, marks, problem } = $derived(sitting);

  function onkeydowncapture(event: KeyboardEvent) {
    const key = tool && shortcut(event);
    if (key === "escape") sitting.choose();
    else if (key === "backspace") sitting.undo();
    else if (key === "enter" && draft && !isPressable(event)) sitting.finish();
    else return;
    event.preventDefault();
  }
</script>

<svelte:window {onkeydowncapture} />

<div class="tools">
  {#if tool}
    <div class="row floating">
      <p class="grow" role="status">
        <b>{t(`desk.tool.${tool}`)}:</b>
        {#if problem}<span class="error">{problem}</span>
        {:else if draft}{t("desk.points", { count: draft.points.length })}
        {:else}{t(`desk.how.${tool}`)} <span class="muted wide-only">{t("desk.byKeys")}</span>{/if}
      </p>
      <IconButton
        icon={Undo}
        title={t("desk.undo")}
        disabled={!draft}
        onclick={() => sitting.undo()}
      />
      <button type="button" class="primary" disabled={!draft} onclick={() => sitting.finish()}>
        {t("desk.finish")}
      </button>
      <IconButton icon={X} title={t("desk.cancel")} onclick={() => sitting.choose()} />
    </div>
  {/if}
  <ul aria-label={t("desk.measures")} aria-live="polite">
    {#each marks as mark (mark)}
      {const name = t(`desk.tool.${mark.tool}`)}
      <li class="row tight floating number">
        <span>{name} <b>{amountOf(mark)}</b></span>
        <IconButton
          icon={X}
          title={t("desk.remove", { name })}
          onclick={() => (sitting.marks = marks.filter((other) => other !== mark))}
        />
      </li>
    {/each}
  </ul>
</div>

<style>
  .tools {
    position: absolute;
    inset: 50px 42px auto 8px;
    z-index: 2;
    display: grid;
    gap: 4px;
    justify-items: start;
    pointer-events: none;
  }
  .floating {
    padding-left: 10px;
    pointer-events: auto;
  }
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 4px;
  }
  li.floating {
    padding: 0 0 0 10px;
  }
</style>
