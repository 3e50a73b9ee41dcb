<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { number, t, type Message } from "../../lib/messages";
  import type { Column, Row } from "./roster";
  import { ago, range, whole, type Share } from "./wording";

  interface Props {
    row: Row;
    columns: Column[];
    cycles: number;
    now: number;
    decide: (decision: Schema["MemberDecision"]) => void;
  }
  const { row, columns, cycles, now, decide }: Props = $props();
  const { name, stage, step, excluded } = $derived(row);
  const inCycle = $derived(step < cycles && stage !== "work" && stage !== "joined");
  const remarks = $derived([
    ...(row.role === "volunteer" ? [] : [t(`dashboard.role.${row.role}`)]),
    ...(row.simulated ? [t("dashboard.role.simulated")] : []),
  ]);

  function admit() {
    if (confirm(t("dashboard.admit.sure", { name }))) decide({ admit: true });
  }
</script>

{#snippet share(value?: Share | null)}
  {#if value}
    <b>{whole(value[0])}</b> <span class="muted">{range(value)}</span>
    <span class="track" aria-hidden="true">
      <i style:left="{100 * value[1]}%" style:right="{100 - 100 * value[2]}%"></i>
      <i class="estimate" style:left="{100 * value[0]}%"></i>
    </span>
  {:else}
    <span class="muted">–</span>
  {/if}
{/snippet}

{#snippet action(verb: string, onclick: () => void)}
  <button class="quiet" aria-label="{verb}: {name}" {onclick}>{verb}</button>
{/snippet}

<tr class={{ excluded }}>
  <th scope="row">
    <p class="clip" title={name}>{name}</p>
    {#if remarks.length}<p class="muted">{remarks.join(", ")}</p>{/if}
  </th>
  {#if columns.includes("stage")}
    <td class={["number", { error: stage === "failed" }]}>
      {t(`dashboard.stage.${stage}`)}
      {#if inCycle}<p class="muted">{t("dashboard.cycle", { step: step + 1, cycles })}</p>{/if}
    </td>
  {/if}
  {#if columns.includes("group")}
    <td>{row.group === null ? "–" : String.fromCharCode(65 + row.group)}</td>
  {/if}
  {#if columns.includes("mark")}
    <td class="number right">{row.mark === null ? "–" : whole(row.mark)}</td>
  {/if}
  <td class="number right">{number(row.answers)}</td>
  <td class="number" title={t("dashboard.goldSeen", { count: row.gold_tasks ?? 0 })}>
    {@render share(row.gold)}
  </td>
  <td class="number">{@render share(row.majority)}</td>
  <td class="number">{@render share(row.itself)}</td>
  <td class="number right">{row.seconds?.toFixed(1) ?? "–"}</td>
  <td class="number muted">{row.last ? ago(now - row.last) : "–"}</td>
  <td>
    {#if excluded}<span class="flag out">{t("dashboard.excluded")}</span>{/if}
    {#each row.flags ?? [] as flag (flag)}
      <span class="flag" title={t(`dashboard.flag.${flag}.hint` as Message)}>
        {t(`dashboard.flag.${flag}` as Message)}
      </span>
    {/each}
  </td>
  <td class="number right">
    {#if stage !== "work" && columns.includes("stage")}
      {@render action(t("dashboard.admit"), admit)}
    {/if}
    {@render action(t(excluded ? "dashboard.include" : "dashboard.exclude"), () =>
      decide({ excluded: !excluded }),
    )}
  </td>
</tr>

<style>
  th,
  td {
    height: 46px;
    padding: 3px 11px;
    border-bottom: 1px solid var(--line);
    background: var(--canvas);
  }
  tr:hover > * {
    background: var(--panel);
  }
  th {
    position: sticky;
    left: 0;
    z-index: 1;
    max-width: min(220px, 36vw);
    padding-left: 17px;
    font-weight: 400;
    text-align: left;
  }
  .excluded .clip {
    color: var(--muted);
    text-decoration: line-through;
  }
  .right {
    text-align: right;
  }
  b {
    font-weight: 500;
  }
  .track {
    position: relative;
    display: block;
    width: 96px;
    height: 3px;
    margin-top: 3px;
    background: var(--line);
  }
  i {
    position: absolute;
    inset-block: 0;
    background: color-mix(in srgb, var(--accent) 45%, transparent);
  }
  .estimate {
    inset-block: -2px;
    width: 2px;
    margin-left: -1px;
    background: var(--accent);
  }
  .flag {
    margin-right: 4px;
    padding: 1px 6px;
    border-radius: 4px;
    background: #4a2a14;
    color: #ffc49c;
    font-size: var(--small);
    white-space: nowrap;
  }
  .out {
    background: var(--hover);
    color: var(--text);
  }
</style>
