<!-- The experts' own answers side by side, the crowd's votes, and what has been proposed. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { number, t } from "../../lib/messages";
  import ClassNames from "./ClassNames.svelte";

  const { briefing, found }: { briefing: Schema["Briefing"]; found: Schema["Case"] } = $props();
  const answers = $derived(found.opinions.filter(({ kind }) => kind === "answer"));
  const acts = $derived(found.opinions.filter(({ kind }) => kind !== "answer"));
  const voters = $derived(found.votes.reduce((sum, { people }) => sum + people, 0));
  const nameOf = ({ yours, person }: Schema["Opinion"]) => (yours ? t("feedback.you") : person);
</script>

<ul class="answers" aria-label={t("review.answers")}>
  {#each answers as answer (answer.id)}
    <li>
      <h3>{nameOf(answer)}</h3>
      <ClassNames {briefing} choices={answer.choices!} />
      {#if answer.confidence}
        <p class="muted">{t("desk.confidence")}: {t(`desk.level.${answer.confidence as 1}`)}</p>
      {/if}
      {#each answer.measures as { tool, value, unit }, place (place)}
        <p class="muted">
          {t(`desk.tool.${tool as "count"}`)}
          {typeof value === "number" ? number(+value.toPrecision(4)) : ""}
          {unit}
        </p>
      {/each}
      {#if answer.comment}<q>{answer.comment}</q>{/if}
    </li>
  {/each}
</ul>

<section aria-label={t("review.votes")}>
  <h3>{t("review.crowd", { count: voters })}</h3>
  <ul>
    {#each found.votes as { choices, people } (choices.join())}
      <li class="row vote" style:--share="{(100 * people) / voters}%">
        <span class="grow"><ClassNames {briefing} {choices} /></span>
        <span class="number">{number(people)}</span>
      </li>
    {/each}
  </ul>
  {#if found.comments.length}
    <details>
      <summary>{t("review.comments", { count: found.comments.length })}</summary>
      {#each found.comments as comment, place (place)}<q>{comment}</q>{/each}
    </details>
  {/if}
  {#if acts.length}
    <details>
      <summary>{t("review.history")}</summary>
      {#each acts as own (own.id)}
        <div>
          <span class="muted">{t(`review.act.${own.kind}`, { name: nameOf(own) })}</span>
          {#if own.choices}<ClassNames {briefing} choices={own.choices} ruled />{/if}
          {#if own.comment}<q>{own.comment}</q>{/if}
        </div>
      {/each}
    </details>
  {/if}
</section>

<style>
  .answers {
    display: flex;
    gap: 8px;
  }
  .answers li {
    flex: 1;
    min-width: 0;
    padding: 8px 10px;
    border-radius: var(--radius);
    background: var(--raised);
  }
  q {
    display: block;
    margin-top: 4px;
    white-space: pre-line;
  }
  .vote {
    margin-top: 3px;
    padding: 3px 8px;
    border-radius: 5px;
    background: linear-gradient(to right, var(--hover) var(--share), transparent 0);
  }
  summary {
    padding: 6px 0 2px;
    color: var(--muted);
    cursor: pointer;
  }
</style>
