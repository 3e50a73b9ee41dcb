<!-- All that volunteers and experts see: their campaigns, and the few pages of one. -->
<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import MessageSquare from "@lucide/svelte/icons/message-square";
  import Scale from "@lucide/svelte/icons/scale";
  import ScanEye from "@lucide/svelte/icons/scan-eye";
  import Trophy from "@lucide/svelte/icons/trophy";
  import Notices from "../../components/Notices.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import AccountMenu from "../people/AccountMenu.svelte";
  import { route } from "../route.svelte";
  import Board from "./Board.svelte";
  import Lazy from "./Lazy.svelte";
  import { sendLeftovers } from "./link";
  import Message from "./Message.svelte";
  import Work from "./Work.svelte";

  const ICONS = { review: Scale, work: ScanEye, board: Trophy, feedback: MessageSquare };
  type Tab = keyof typeof ICONS;

  let campaigns = $state.raw<Schema["Briefing"][]>();
  let failure = $state("");
  const briefing = $derived(
    campaigns?.find(({ id }) => id === route.place.campaign || campaigns?.length === 1),
  );
  const tabs = $derived(
    (Object.keys(ICONS) as Tab[]).filter(
      (tab) =>
        (tab !== "review" || me.person?.role === "expert") &&
        (tab !== "board" || briefing?.kind === "game"),
    ),
  );
  const page = $derived(tabs.find((tab) => tab === route.place.page) ?? tabs[0]);

  async function load() {
    try {
      [campaigns, failure] = [await data(api.GET("/api/campaigns")), ""];
      for (const { id } of campaigns)
        if (id !== briefing?.id || page !== "work") sendLeftovers(id, me.person!.id);
    } catch (error) {
      failure = (error as Error).message;
    }
  }
  load();
  // Until there is something to open, the organiser may open it at any moment.
  $effect(() => {
    if (campaigns?.length) return;
    const timer = setInterval(() => document.hidden || load(), 10_000);
    return () => clearInterval(timer);
  });
</script>

<svelte:head><title>{briefing ? `${briefing.name} · ` : ""}Landloom</title></svelte:head>

<header class="row">
  {#if briefing && campaigns!.length > 1}
    <button class="quiet" aria-label={t("home.campaigns")} onclick={() => route.go({})}>
      <ChevronLeft size={18} />
    </button>
  {:else}
    <img src="/logo.svg" alt="" width="20" height="20" />
  {/if}
  <h1 class="grow clip">{briefing?.name ?? "Landloom"}</h1>
  {#if briefing}
    <nav class="row tight" aria-label={t("home.pages")}>
      {#each tabs as tab (tab)}
        {const Icon = ICONS[tab]}
        <button
          class="quiet"
          aria-label={t(`home.${tab}`)}
          title={t(`home.${tab}`)}
          aria-current={tab === page ? "page" : undefined}
          onclick={() => route.go({ campaign: briefing.id, page: tab })}
        >
          <Icon size={18} /><span class="wide-only">{t(`home.${tab}`)}</span>
        </button>
      {/each}
    </nav>
  {/if}
  <AccountMenu />
</header>

{#if briefing}
  {#key briefing.id}
    {#if page === "work"}
      <Work {briefing} />
    {:else if page === "board"}
      <Board {briefing} />
    {:else if page === "review"}
      <Lazy load={() => import("../experts/Review.svelte")}>
        {#snippet children(Review)}<Review {briefing} />{/snippet}
      </Lazy>
    {:else}
      <Lazy load={() => import("../experts/FeedbackPage.svelte")}>
        {#snippet children(FeedbackPage)}<FeedbackPage {briefing} />{/snippet}
      </Lazy>
    {/if}
  {/key}
{:else if campaigns?.length}
  <main>
    <div class="stack list">
      <h2>{t("home.campaigns")}</h2>
      {#each campaigns as { id, name, question, kind, state } (id)}
        <button onclick={() => route.go({ campaign: id })}>
          <b>{name}</b>
          {#if question}<span>{question}</span>{/if}
          <span class="muted">{t(`home.${kind}`)} · {t(`home.${state}`)}</span>
        </button>
      {/each}
    </div>
  </main>
{:else if campaigns}
  <main><Message title={t("home.none")} text={t("home.none.text")} /></main>
{:else if failure}
  <main><Message title={t("play.trouble")} text={failure} retry={load} /></main>
{/if}
<Notices />

<style>
  header {
    flex: none;
    height: 48px;
    padding: 0 8px 0 14px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  h1 {
    font-size: var(--reading);
  }
  nav {
    flex: none;
    align-self: stretch;
  }
  nav button.quiet {
    height: 100%;
    padding: 0 12px;
    border: 0;
    border-radius: 0;
  }
  nav button[aria-current] {
    box-shadow: inset 0 -2px var(--accent);
    color: var(--text);
  }
  main {
    display: flex;
    flex: 1;
    overflow: auto;
  }
  .list {
    width: min(560px, 100%);
    margin: 0 auto auto;
    padding: 24px 16px;
  }
  h2,
  b {
    font-size: var(--large);
    font-weight: 600;
  }
  .list button {
    flex-direction: column;
    gap: 2px;
    align-items: start;
    padding: 14px 16px;
    border-radius: 12px;
    overflow-wrap: anywhere;
    text-align: left;
    white-space: normal;
  }
</style>
