<!-- The game's leaderboards: this week, overall, and the weeks that are over. -->
<script lang="ts">
  import Trophy from "@lucide/svelte/icons/trophy";
  import { onMount } from "svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { poll } from "../../lib/polling";
  import { me } from "../../state/me.svelte";
  import { route } from "../route.svelte";
  import Draws from "./Draws.svelte";
  import Message from "./Message.svelte";
  import Ranks from "./Ranks.svelte";
  import { endName, weekName } from "./weeks";

  const { briefing }: { briefing: Schema["Briefing"] } = $props();
  const TABS = ["week", "overall", "archive"] as const;
  let tab = $state<(typeof TABS)[number]>("week");
  let board = $state.raw<Schema["Leaderboard"]>();
  let failure = $state("");

  async function load() {
    const params = { path: { campaign_id: briefing.id } };
    try {
      const fresh = await data(api.GET("/api/campaigns/{campaign_id}/board", { params }));
      if (!board && !fresh.ends) tab = "overall";
      [board, failure] = [fresh, ""];
    } catch (error) {
      failure = (error as Error).message;
    }
  }

  onMount(() => poll(15_000, load));
</script>

<main class="page">
  {#if board}
    <div class="stack board">
      <div class="row tight tabs" role="group" aria-label={t("home.board")}>
        {#each TABS as name (name)}
          <button aria-pressed={tab === name} onclick={() => (tab = name)}>
            {t(`board.${name}`)}
          </button>
        {/each}
      </div>
      {#if failure}<p class="error" role="status">{failure}</p>{/if}
      {#if tab === "archive"}
        <Draws id={briefing.id} {board} ondrawn={(drawn) => (board = drawn)} />
        {#each board.archive as { week, rows } (week)}
          <section>
            <h2>{weekName(week)}</h2>
            <Ranks {rows} label={weekName(week)} />
          </section>
        {:else}
          <Message icon={Trophy} title={t("board.noWeeks")} text={t("board.noWeeks.text")} />
        {/each}
      {:else}
        {const { rows, players } = $derived(board[tab])}
        <p class="row muted about">
          {#if tab === "week" && board.ends}
            <span>{endName(board.ends, board.timezone, Date.now() / 1000)}</span>
          {:else if !board.ends}
            <span>{t("board.final")}</span>
          {/if}
          {#if players}<span>{t("board.players", { count: players })}</span>{/if}
        </p>
        {#if rows.length}
          <Ranks {rows} label={t(`board.${tab}`)} />
        {:else}
          <Message icon={Trophy} title={t("board.empty")} text={t("board.empty.text")} />
        {/if}
        {#if me.person.role !== "volunteer"}
          <p class="muted note">{t("board.volunteers")}</p>
        {:else if board.ends && !rows.some(({ own }) => own)}
          <button
            class="primary large"
            onclick={() => route.go({ campaign: briefing.id, page: "work" })}
          >
            {t("board.play")}
          </button>
        {/if}
      {/if}
    </div>
  {:else if failure}
    <Message title={t("play.trouble")} text={failure} retry={load} />
  {/if}
</main>

<style>
  .page {
    position: relative;
    display: flex;
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  .board {
    gap: 14px;
    width: min(100%, 560px);
    margin: 0 auto auto;
    padding: 16px 12px 28px;
  }
  .tabs {
    padding: 3px;
    border-radius: 12px;
    background: var(--panel);
  }
  .tabs button {
    flex: 1;
    min-height: 38px;
    border-radius: 9px;
    font-weight: 600;
  }
  .tabs button[aria-pressed="false"]:not(:hover) {
    background: none;
    color: var(--muted);
  }
  .about {
    flex-wrap: wrap;
    gap: 0 16px;
    justify-content: space-between;
    padding: 0 10px;
  }
  h2 {
    padding: 4px 10px;
    color: var(--muted);
  }
  .note {
    text-align: center;
  }
</style>
