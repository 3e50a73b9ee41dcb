<!-- What a campaign has settled, and each way to take it out. -->
<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { poll } from "../../lib/polling";
  import { app } from "../../state/app.svelte";
  import { notices } from "../../state/notices.svelte";
  import { project } from "../../state/project.svelte";
  import { rowsOf } from "../desk/legend";
  import Offer from "./Offer.svelte";
  import Standings from "./Standings.svelte";

  const { briefing }: { briefing: Schema["Briefing"] } = $props();
  const RESULTS = "/api/campaigns/{campaign_id}/results";
  const PHASES = ["work", "test", "exam", "practice"] as const;
  const params = $derived({ path: { campaign_id: briefing.id } });
  let summary = $state.raw<Schema["ResultSummary"]>();
  let phase = $state<(typeof PHASES)[number] | null>(null);
  let level = $state<number | null>(null);
  let final = $state(false);
  const depth = $derived(Math.max(...rowsOf(briefing.legend).map((row) => row.depth + 1)));
  const stem = $derived(phase ? `${phase}-ratings` : "ratings");

  async function load() {
    try {
      summary = await data(api.GET(RESULTS, { params }));
    } catch (error) {
      if (!summary) notices.fail(error);
    }
  }
  $effect(() => poll(15_000, load));

  function download(body: Schema["ResultForm"]) {
    data(api.POST(`${RESULTS}/exports`, { params, body }))
      .then((job) => app.followExport(job))
      .catch(notices.fail);
  }

  async function label() {
    await project.follow(await data(api.POST(`${RESULTS}/explorer`, { params })));
    await project.load();
  }
</script>

{#snippet get(form: Schema["ResultForm"], primary = false)}
  <button class={{ primary }} onclick={() => download(form)}>
    <Download size={15} />{t(`results.${form.format!}`)}
  </button>
{/snippet}

<main>
  {#if summary}
    <div class="stack page">
      <Standings {briefing} {summary} />
      {#if summary.validation}
        <Offer
          title={t("results.reference")}
          text={t("results.reference.text")}
          command="landloom assess MAP.tif --reference reference.gpkg"
        >
          {#if summary.tasks.open || summary.tasks.doubtful}
            <label class="row" title={t("results.final.hint")}>
              <input type="checkbox" bind:checked={final} />{t("results.final")}
            </label>
          {/if}
          {@render get({ product: "reference", format: "gpkg", final }, true)}
          {@render get({ product: "reference", format: "csv", final })}
        </Offer>
      {:else if summary.placed}
        <Offer
          title={t("results.training")}
          text={t("results.training.text")}
          command="landloom classify IMAGE --labels training.gpkg -o map.tif"
        >
          {#if depth > 1}
            <select aria-label={t("results.level")} bind:value={level}>
              <option value={null}>{t("results.level.any")}</option>
              {#each { length: depth - 1 }, place}
                <option value={place + 1}>{t("results.level.one", { level: place + 1 })}</option>
              {/each}
            </select>
          {/if}
          {@render get({ product: "training", format: "gpkg", level }, true)}
        </Offer>
      {/if}
      {#if summary.explorer && !summary.validation}
        <Offer title={t("results.explorer")} text={t("results.explorer.text")}>
          <button onclick={() => label().catch(notices.fail)}>{t("results.explorer.go")}</button>
        </Offer>
      {/if}
      <Offer title={t("results.labels")} text={t("results.labels.text")}>
        {#if summary.placed}{@render get({ product: "labels", format: "gpkg" })}{/if}
        {@render get({ product: "labels", format: "csv" })}
      </Offer>
      <Offer
        title={t("results.ratings")}
        text={t("results.ratings.text")}
        command="landloom volunteers {stem}.csv --gold {stem}-gold.csv --legend {stem}-legend.csv --report report.html"
      >
        <select aria-label={t("results.phase")} bind:value={phase}>
          <option value={null}>{t("results.phase.all")}</option>
          {#each PHASES as name (name)}
            <option value={name}>{t(`results.phase.${name}`)}</option>
          {/each}
        </select>
        {@render get({ product: "ratings", format: "csv", phase })}
      </Offer>
      {#if summary.placed && briefing.kind !== "game"}
        <Offer title={t("results.outlines")} text={t("results.outlines.text")}>
          {@render get({ product: "outlines", format: "gpkg" })}
        </Offer>
      {/if}
      <Offer title={t("results.experts")} text={t("results.experts.text")}>
        {@render get({ product: "experts", format: "csv" })}
      </Offer>
    </div>
  {/if}
</main>

<style>
  main {
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  .page {
    width: min(920px, 100%);
    margin: 0 auto;
    padding: 24px 16px;
  }
</style>
