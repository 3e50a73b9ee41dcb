<script lang="ts">
  import Sparkles from "@lucide/svelte/icons/sparkles";
  import Action from "../components/Action.svelte";
  import { number, percent, t } from "../lib/messages";
  import { tally } from "../lib/selection";
  import { act } from "../state/actions";
  import type { Explorer } from "../state/explorer.svelte";
  import { project } from "../state/project.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const guide = $derived(explorer.guide);
  const check = $derived(explorer.labels.view!.check);
  let least = $state(90);
  let only = $state(0);

  const open = $derived(tally(explorer.suggested));
  const openCount = $derived(explorer.sources.length - open[0]);
  const classes = $derived(only ? [only] : project.classes.map(({ id }) => id));
  const pick = $derived({ kind: "suggested" as const, classes, least });
  const sureCount = $derived(tally(explorer.marks(pick))[1]);
</script>

<section>
  <div class="row tight">
    <h2>{t("guide.title")}</h2>
    <label class="row muted switch">
      {t("guide.suggest")}
      <input
        type="checkbox"
        checked={guide.on}
        onclick={(event) => (event.preventDefault(), setTimeout(() => act("guide")))}
      />
    </label>
  </div>
  <div class="stack body">
    {#if !guide.on}<p class="muted">{t("guide.intro")}</p>{/if}
    <Action name="ask" icon={Sparkles} text={t("guide.ask")} disabled={!project.classes.length} />
    {#if guide.on && openCount}
      <p class="muted">{t("guide.open", { count: openCount })}</p>
      <select aria-label={t("guide.which")} bind:value={only}>
        <option value={0}>{t("guide.every")}</option>
        {#each project.classes as { id, name } (id)}<option value={id}>
            {name} ({number(open[id])})
          </option>{/each}
      </select>
      <label class="row">
        <span class="number least">{t("guide.least", { percent: percent(least / 100) })}</span>
        <input class="grow" type="range" max="99" bind:value={least} />
      </label>
      <div class="row pair">
        <button disabled={!sureCount} onclick={() => explorer.select(pick)}>
          {t("guide.look")}
        </button>
        <button class="primary" disabled={!sureCount} onclick={() => explorer.give("accept", pick)}>
          {t("guide.accept", { count: sureCount })}
        </button>
      </div>
    {:else if guide.on && explorer.counts[0]}
      <p class="muted">{t("guide.waiting")}</p>
    {/if}
    {#if explorer.labelled}
      <div class="row pair">
        <Action name="mistakes" text={t("guide.mistakes")} />
        <Action name="check" text={t("guide.check")} />
      </div>
    {/if}
    {#if check}
      <div class="result">
        {#if check.waiting.length}
          <p>
            {t("check.progress", {
              count: check.rows.length - check.waiting.length,
              size: check.rows.length,
            })}
          </p>
          {#if !explorer.isBlind}<button onclick={() => guide.resumeCheck()}>
              {t("check.resume")}
            </button>{/if}
        {:else}
          <h3 {@attach (title) => title.parentElement?.scrollIntoView({ block: "nearest" })}>
            {t("check.result", { percent: percent(check.right / (check.answered || 1)) })}
          </h3>
          <p>
            {t("check.interval", {
              low: percent(check.low),
              high: percent(check.high),
            })}
          </p>
          <p class="muted">
            {t(`check.basis.${check.of}`, {
              right: check.right,
              size: check.rows.length,
              count: check.population,
            })}
          </p>
        {/if}
      </div>
    {/if}
  </div>
</section>

<style>
  .body {
    gap: 8px;
    padding: 2px 6px 0;
  }
  .switch {
    padding-right: 7px;
    cursor: pointer;
  }
  .least {
    width: 122px;
  }
  .pair > :global(*) {
    flex: 1;
  }
  .result {
    display: grid;
    gap: 4px;
    padding: 10px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
</style>
