<!-- The prize draws, with all that is needed to repeat them, and the organiser's form for one. -->
<script lang="ts">
  import Gift from "@lucide/svelte/icons/gift";
  import NumberField from "../../components/NumberField.svelte";
  import TextField from "../../components/TextField.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { LOCALE, number, t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import Player from "./Player.svelte";

  interface Props {
    id: number;
    board: Schema["Leaderboard"];
    ondrawn: (board: Schema["Leaderboard"]) => void;
  }
  const { id, board, ondrawn }: Props = $props();
  const times = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });
  let seed = $state("");
  let prizes = $state(1);
  let error = $state("");

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    const request = { params: { path: { campaign_id: id } }, body: { seed, prizes } };
    try {
      ondrawn(await data(api.POST("/api/campaigns/{campaign_id}/draws", request)));
      [seed, error] = ["", ""];
    } catch (failure) {
      error = (failure as Error).message;
    }
  }
</script>

{#each board.draws as draw, place (place)}
  <section class="stack" aria-label={t("board.draw")}>
    <h2 class="row">
      <Gift size={18} /><span class="grow">{t("board.draw")}</span>
      <span class="muted">{times.format(draw.at * 1000)}</span>
    </h2>
    <ol class="winners">
      {#each draw.winners as winner, prize (winner)}
        <li class="row"><b>{number(prize + 1)}.</b><Player {...draw.entries[winner - 1]} /></li>
      {/each}
    </ol>
    <details>
      <summary class="muted">{t("board.verify")}</summary>
      <p class="method">{t("board.method", { seed: draw.seed })}</p>
      <ol>
        {#each draw.entries as entry (entry.number)}
          <li class="row">
            <b class="number">{entry.number}</b>
            <span class="grow"><Player {...entry} /></span>
            <span class="muted number">{entry.week}</span>
          </li>
        {/each}
      </ol>
    </details>
  </section>
{/each}
{#if me.person.role === "organiser" && board.archive.length}
  <details class="new">
    <summary>{t("board.newDraw")}</summary>
    <form class="stack" {onsubmit}>
      <p class="muted">{t("board.newDraw.text")}</p>
      <TextField label={t("board.seed")} bind:value={seed} required maxlength={200} />
      <NumberField label={t("board.prizes")} bind:value={prizes} min={1} max={1000} />
      {#if error}<p class="error" role="alert">{error}</p>{/if}
      <button class="primary">{t("board.drawNow")}</button>
    </form>
  </details>
{:else if board.archive.length && !board.draws.length}
  <p class="muted hint">{t("board.noWeeks.text")}</p>
{/if}

<style>
  section,
  .new {
    padding: 12px 14px;
    border-radius: 12px;
    background: var(--panel);
  }
  h2 {
    color: var(--caution);
    font-size: var(--reading);
  }
  h2 .muted {
    font-weight: 400;
  }
  li {
    padding: 3px 0;
  }
  li b {
    min-width: 20px;
  }
  .winners {
    font-size: var(--large);
  }
  summary {
    padding: 4px 0;
    cursor: pointer;
  }
  .method,
  form {
    margin: 8px 0;
    overflow-wrap: anywhere;
  }
  .method {
    white-space: pre-wrap;
  }
  .hint {
    padding: 0 10px;
  }
</style>
