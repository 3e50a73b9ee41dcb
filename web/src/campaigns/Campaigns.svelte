<!-- The organiser's step: the list of campaigns, or one of them with its pages. -->
<script lang="ts">
  import ArrowLeft from "@lucide/svelte/icons/arrow-left";
  import IconButton from "../components/IconButton.svelte";
  import { t } from "../lib/messages";
  import { notices } from "../state/notices.svelte";
  import Dashboard from "./dashboard/Dashboard.svelte";
  import Results from "./experts/Results.svelte";
  import Review from "./experts/Review.svelte";
  import PeoplePage from "./people/PeoplePage.svelte";
  import Board from "./play/Board.svelte";
  import Work from "./play/Work.svelte";
  import { route } from "./route.svelte";
  import List from "./setup/List.svelte";
  import { campaigns } from "./setup/list.svelte";
  import Setup from "./setup/Setup.svelte";
  import StateBadge from "./setup/StateBadge.svelte";
  import Wizard from "./setup/Wizard.svelte";

  const PAGES = {
    dashboard: Dashboard,
    setup: Setup,
    people: PeoplePage,
    review: Review,
    results: Results,
    work: Work,
    board: Board,
  };
  type Tab = keyof typeof PAGES;

  const briefing = $derived(campaigns.all?.find(({ id }) => id === route.place.campaign));
  const isDraft = $derived(briefing?.state === "draft");
  const tabs = $derived(
    (Object.keys(PAGES) as Tab[]).filter((tab) => tab !== "board" || briefing?.kind === "game"),
  );
  const page = $derived(
    tabs.find((tab) => tab === route.place.page) ?? (isDraft ? "setup" : "dashboard"),
  );

  // Another organiser, or the command line, may have changed something.
  $effect(() => void (route.place, campaigns.load().catch(notices.fail)));
</script>

{#if briefing}
  {const Shown = $derived(PAGES[page])}
  <section class="row bar" aria-label={briefing.name}>
    <div class="row title">
      <IconButton icon={ArrowLeft} title={t("campaigns.all")} onclick={() => route.go({})} />
      <h2 class="clip">{briefing.name}</h2>
      <StateBadge state={briefing.state} />
    </div>
    <nav class="row tight" aria-label={t("campaigns.pages")}>
      {#each tabs as tab (tab)}
        <button
          class="quiet"
          aria-current={tab === page ? "page" : undefined}
          onclick={() => route.go({ campaign: briefing.id, page: tab })}
          {@attach (button) => void (tab === page && button.scrollIntoView({ block: "nearest" }))}
        >
          {t(`campaigns.page.${tab === "work" && isDraft ? "preview" : tab}`)}
        </button>
      {/each}
    </nav>
  </section>
  <div class="page">
    {#key `${briefing.id} ${isDraft}`}<Shown {briefing} />{/key}
  </div>
{:else if route.place.page === "new"}
  <Wizard />
{:else if campaigns.all}
  <List all={campaigns.all} />
{/if}

<style>
  .bar {
    flex: none;
    flex-wrap: wrap;
    gap: 0 18px;
    padding: 0 10px 0 8px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  .title {
    max-width: 360px;
    min-height: 42px;
  }
  nav {
    overflow-x: auto;
    scrollbar-width: none;
  }
  nav button {
    height: 42px;
    padding: 0 10px;
    border-radius: 0;
  }
  nav button[aria-current] {
    box-shadow: inset 0 -2px var(--accent);
    color: var(--text);
  }
  .page {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  @media (max-width: 900px) {
    nav {
      order: 1;
      width: 100%;
      flex-wrap: wrap;
      gap: 0;
    }
    nav button {
      padding: 0 5px;
    }
    .title {
      flex: 1;
      max-width: none;
    }
  }
</style>
