<!-- Rows of a leaderboard. A gap shows where rows are left out before the reader's own. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { number, t } from "../../lib/messages";
  import Player from "./Player.svelte";

  const { rows, label }: { rows: Schema["Standing"][]; label: string } = $props();
</script>

<table aria-label={label}>
  <thead class="unseen">
    <tr><th>{t("board.rank")}</th><th>{t("board.player")}</th><th>{t("play.points")}</th></tr>
  </thead>
  <tbody>
    {#each rows as row, place (place)}
      <tr class={{ own: row.own, apart: row.rank > place + 1 }}>
        <td class="number rank">
          <span data-rank={row.points > 0 && row.rank}>{number(row.rank)}</span>
        </td>
        <td class="name"><Player {...row} /></td>
        <td class="number points">{number(row.points)}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    position: relative;
    width: 100%;
    border-collapse: collapse;
    font-size: var(--reading);
  }
  td {
    height: 42px;
    padding: 0 8px;
  }
  .rank span {
    display: grid;
    place-items: center;
    min-width: 28px;
    height: 28px;
    border-radius: 50%;
    background: var(--medal);
    color: var(--muted);
    font-size: var(--body);
    font-weight: 600;
  }
  .rank span:is([data-rank="1"], [data-rank="2"], [data-rank="3"]) {
    color: var(--canvas);
  }
  [data-rank="1"] {
    --medal: var(--caution);
  }
  [data-rank="2"] {
    --medal: #c5ccd6;
  }
  [data-rank="3"] {
    --medal: #d99a68;
  }
  .name {
    width: 100%;
    max-width: 0;
  }
  .points {
    padding-right: 14px;
    font-weight: 600;
    text-align: right;
  }
  .own td {
    background: color-mix(in srgb, var(--accent) 12%, var(--canvas));
  }
  .own td:first-child {
    border-radius: 10px 0 0 10px;
  }
  .own td:last-child {
    border-radius: 0 10px 10px 0;
  }
  .apart td {
    border-top: 12px solid var(--canvas);
  }
</style>
