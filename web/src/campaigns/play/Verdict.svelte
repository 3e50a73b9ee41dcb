<!-- After a practice answer: the right class, and why. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import Lightbulb from "@lucide/svelte/icons/lightbulb";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { focused } from "./focus";
  import type { Status, View } from "./sitting";

  interface Props {
    briefing: Schema["Briefing"];
    review: NonNullable<View["review"]>;
    status: Status;
    onnext: () => void;
  }
  const { briefing, review, status, onnext }: Props = $props();
  const { answer, feedback } = $derived(review);

  function nameOf(choice: Schema["Answer"]["choices"][number]): string {
    if (typeof choice === "string") return t(choice === "maybe" ? "play.maybe" : "play.unsure");
    if (briefing.kind === "game") return t(choice ? "play.yes" : "play.no");
    return briefing.legend.find(({ code }) => code === choice)?.name ?? String(choice);
  }
</script>

<section class="stack" aria-label={t("play.phase.practice")} data-right={feedback?.right}>
  <div class="stack words" role="status">
    {#if feedback}
      <h3 class="row">
        {#if feedback.right}<Check size={20} />{:else}<Lightbulb size={20} />{/if}
        {t(feedback.right ? "play.right" : "play.wrong")}
      </h3>
      {#each feedback.gold as code, place (place)}
        {const given = $derived(answer.choices[place])}
        <p>
          {#if briefing.seasons[place]}{briefing.seasons[place]} ·{/if}
          {t("play.correct")} <b>{nameOf(code)}</b>
          {#if given !== code}<span class="given">
              {t("play.given", { name: nameOf(given) })}
            </span>{/if}
        </p>
      {/each}
      {#if feedback.note}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (a long note scrolls) -->
        <p class="prose" tabindex="0">{feedback.note}</p>
      {/if}
    {:else}
      <p class="given">
        {t(status === "offline" ? "play.feedback.offline" : "play.feedback.wait")}
      </p>
    {/if}
  </div>
  {#if feedback}
    <button class="primary large" onclick={onnext} {@attach focused}>{t("play.next")}</button>
  {/if}
</section>

<style>
  section {
    min-height: 68px;
    padding: 12px 14px;
    border-radius: 14px;
    background: var(--raised);
    font-size: var(--reading);
    overflow-wrap: anywhere;
  }
  .words {
    gap: 4px;
  }
  h3 {
    color: var(--caution);
    font-size: var(--large);
  }
  [data-right="true"] h3 {
    color: var(--accent);
  }
  .given {
    display: inline-block;
    color: var(--muted);
  }
  .prose {
    max-height: 20dvh;
    overflow: auto;
    line-height: 1.4;
  }
</style>
