<!-- The experts' queue: answering alone, settling together, and the cases that are done. -->
<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import { api, data, type Schema } from "../../lib/api";
  import { number, t } from "../../lib/messages";
  import { poll } from "../../lib/polling";
  import { me } from "../../state/me.svelte";
  import { route } from "../route.svelte";
  import Answering from "./Answering.svelte";
  import CaseList from "./CaseList.svelte";
  import CaseScreen from "./CaseScreen.svelte";
  import Sending from "./Sending.svelte";

  const { briefing }: { briefing: Schema["Briefing"] } = $props();
  const SHELVES = ["waiting", "answered", "disputed", "settled"] as const;
  type Shelf = (typeof SHELVES)[number] | "send";
  let shelf = $state<Shelf>("waiting");
  let queue = $state.raw<Schema["Queue"]>();
  const task = $derived(route.place.case);

  async function count() {
    const params = { path: { campaign_id: briefing.id } };
    // The counts stay as they were if this fails; what the expert does next says why.
    queue = await data(api.GET("/api/campaigns/{campaign_id}/queue", { params })).catch(
      () => queue,
    );
  }
  $effect(() => poll(5_000, count));

  const open = (task?: number) => route.go({ campaign: briefing.id, page: "review", case: task });
  function show(chosen: Shelf) {
    shelf = chosen;
    open();
    count();
  }
</script>

<nav class="row" aria-label={t("review.queue")}>
  {#each SHELVES as name (name)}
    <button class="quiet" aria-pressed={!task && shelf === name} onclick={() => show(name)}>
      {t(`review.shelf.${name}`)}
      <b class={["number", { urgent: name === "disputed" && queue?.disputed }]}>
        {queue ? number(queue[name]) : ""}
      </b>
    </button>
  {/each}
  <span class="grow"></span>
  {#if me.person?.role === "organiser"}
    <button aria-pressed={!task && shelf === "send"} onclick={() => show("send")}>
      <Plus size={15} />{t("review.send")}
    </button>
  {/if}
</nav>
<main>
  {#if task}
    {#key task}
      <CaseScreen {briefing} {task} changed={count} onward={() => show("waiting")} />
    {/key}
  {:else if shelf === "waiting"}
    <Answering {briefing} {queue} {open} {show} changed={count} />
  {:else if shelf === "send"}
    <Sending {briefing} changed={count} />
  {:else}
    {#key shelf}<CaseList {briefing} {shelf} count={queue?.[shelf]} {open} />{/key}
  {/if}
</main>

<style>
  nav {
    flex: none;
    gap: 2px;
    padding: 5px 8px;
    overflow-x: auto;
    scrollbar-width: none;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  b {
    min-width: 20px;
    padding: 0 5px;
    border-radius: 10px;
    background: var(--raised);
    color: var(--text);
    font-size: var(--small);
  }
  .urgent {
    background: var(--accent);
    color: var(--on-accent);
  }
  main {
    display: flex;
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  @media (max-width: 600px) {
    nav {
      flex-wrap: wrap;
      gap: 0;
      padding: 5px 4px;
    }
    nav .quiet {
      gap: 3px;
      padding: 0 4px;
    }
  }
</style>
