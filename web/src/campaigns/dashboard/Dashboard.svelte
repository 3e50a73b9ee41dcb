<!-- How a campaign is going: its tasks, its people, and the analyses of both. -->
<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import { untrack } from "svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { route } from "../route.svelte";
  import Draft from "./Draft.svelte";
  import { Live, type Kind } from "./live.svelte";
  import Overview from "./Overview.svelte";
  import People from "./People.svelte";
  import Report from "./Report.svelte";

  const { briefing }: { briefing: Schema["Briefing"] } = $props();
  const live = new Live(untrack(() => briefing.id));

  const WANTS = {
    overview: ["pace", "tasks", "crowd"],
    people: ["crowd"],
    work: ["work-report"],
    test: ["test-report"],
  } satisfies Record<string, Kind[]>;
  type Panel = keyof typeof WANTS;

  const panels = $derived(
    (Object.keys(WANTS) as Panel[]).filter(
      (own) => (own !== "test" && own !== "work") || live.outline?.uses[own],
    ),
  );
  const panel = $derived(panels.find((own) => own === route.place.panel) ?? "overview");
  const isDraft = $derived(briefing.state === "draft");

  const show = (own: Panel) => route.go({ campaign: briefing.id, page: "dashboard", panel: own });

  $effect(() => live.follow(isDraft ? [] : WANTS[panel]));
</script>

<main>
  {#if !live.pulse || !live.outline}
    <p class="muted wait" role="status">{live.problem || t("loading")}</p>
  {:else if isDraft}
    <Draft {briefing} outline={live.outline} />
  {:else}
    {const { people, simulated } = $derived(live.pulse)}
    <div class="row bar">
      <div class="row tight panels" role="group" aria-label={t("dashboard.panels")}>
        {#each panels as own (own)}
          <button class="quiet" aria-pressed={own === panel} onclick={() => show(own)}>
            {t(`dashboard.panel.${own}`)}
          </button>
        {/each}
      </div>
      <span class="grow"></span>
      {#if live.problem}
        <span class="error" role="alert">{live.problem}</span>
      {/if}
      {#if simulated}
        <span class="muted">{t("dashboard.simulated", { count: simulated, people })}</span>
      {/if}
      <a
        class="row download"
        href="{live.address}/marks.csv"
        download
        title={t("dashboard.marks.hint")}
      >
        <Download size={15} />{t("dashboard.marks")}
      </a>
    </div>
    {#if panel === "overview"}
      <Overview {briefing} {live} showPeople={() => show("people")} />
    {:else if panel === "people"}
      <People {briefing} {live} />
    {:else}
      {#key panel}<Report {live} phase={panel} />{/key}
    {/if}
  {/if}
</main>

<style>
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .wait {
    margin: auto;
  }
  .bar {
    flex: none;
    flex-wrap: wrap;
    gap: 4px 14px;
    padding: 6px 12px;
    border-bottom: 1px solid var(--line);
  }
  .panels {
    overflow-x: auto;
  }
  .panels button {
    padding: 0 10px;
  }
  .download {
    gap: 6px;
    min-height: 30px;
    padding: 0 10px;
    border-radius: var(--radius);
    background: var(--raised);
    color: inherit;
    text-decoration: none;
  }
  .download:hover {
    background: var(--hover);
  }
  @media (max-width: 600px) {
    .panels {
      width: 100%;
    }
    .panels button {
      padding: 0 7px;
    }
    .grow {
      display: none;
    }
    .download {
      margin-left: auto;
    }
  }
</style>
