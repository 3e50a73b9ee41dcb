<!-- Everyone's stage and measures, a page at a time. -->
<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import { onMount } from "svelte";
  import IconButton from "../../components/IconButton.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";
  import { route } from "../route.svelte";
  import type { Live } from "./live.svelte";
  import PersonRow from "./PersonRow.svelte";
  import { COLUMNS, joined, sorted, type Column, type Row } from "./roster";
  import { moment } from "./wording";

  const { briefing, live }: { briefing: Schema["Briefing"]; live: Live } = $props();
  const [PAGE, POLL, MEMBERS] = [
    100,
    10_000,
    "/api/campaigns/{campaign_id}/dashboard/members",
  ] as const;
  let members = $state.raw<Row[]>();
  let search = $state("");
  let order = $state<{ column: Column; descending: boolean }>({
    column: "answers",
    descending: true,
  });
  let wantedPage = $state(0);

  const { cycles, groups, has_exam } = $derived(live.outline!);
  const absent = $derived({ stage: !cycles && !has_exam, group: groups < 2, mark: !has_exam });
  const columns = $derived(COLUMNS.filter((own) => !absent[own as keyof typeof absent]));
  const rows = $derived.by(() => {
    const wanted = search.trim().toLowerCase();
    const found = (members ?? []).filter(({ name }) => name.toLowerCase().includes(wanted));
    return sorted(joined(found, live.crowd?.people), order.column, order.descending);
  });
  const pages = $derived(Math.max(1, Math.ceil(rows.length / PAGE)));
  const page = $derived(Math.min(wantedPage, pages - 1));
  const made = $derived(live.pulse!.made.crowd);

  const load = async () =>
    (members = await data(api.GET(MEMBERS, { params: { path: live.path } })));
  onMount(() => {
    load().catch(notices.fail);
    // The pulse tells of a server that cannot be reached.
    const timer = setInterval(() => document.hidden || load().catch(() => {}), POLL);
    return () => clearInterval(timer);
  });

  function sortBy(column: Column) {
    const descending = order.column === column ? !order.descending : column !== "name";
    [order, wantedPage] = [{ column, descending }, 0];
  }

  async function decide({ member, name }: Row, body: Schema["MemberDecision"]) {
    const path = { ...live.path, member_id: member };
    await api.PATCH(`${MEMBERS}/{member_id}`, { params: { path }, body });
    await load();
    const done = body.admit ? "admitted" : body.excluded ? "excluded" : "included";
    notices.say(t(`dashboard.did.${done}`, { name }));
  }
</script>

{#if members?.length}
  <div class="row tools">
    <input
      type="search"
      bind:value={search}
      aria-label={t("dashboard.search")}
      placeholder={t("dashboard.search")}
    />
    <span class="muted grow">
      {made
        ? t("dashboard.measured", { time: moment(made, live.pulse!.now) })
        : t("dashboard.working")}
    </span>
    {#if pages > 1}
      <div class="row tight">
        <IconButton
          icon={ChevronLeft}
          title={t("dashboard.page.previous")}
          disabled={!page}
          onclick={() => (wantedPage = page - 1)}
        />
        <span class="muted number">{t("dashboard.page", { page: page + 1, pages })}</span>
        <IconButton
          icon={ChevronRight}
          title={t("dashboard.page.next")}
          disabled={page === pages - 1}
          onclick={() => (wantedPage = page + 1)}
        />
      </div>
    {/if}
  </div>
  <div class="scroller">
    <table aria-label={t("dashboard.panel.people")}>
      <thead>
        <tr>
          {#each columns as column (column)}
            {const way = $derived(
              order.column === column ? (order.descending ? "descending" : "ascending") : undefined,
            )}
            <th class={column} aria-sort={way}>
              <button
                class="quiet"
                title={t(`dashboard.column.${column}.hint`)}
                onclick={() => sortBy(column)}
              >
                {t(`dashboard.column.${column}`)}
                {#if way}<span aria-hidden="true">{order.descending ? "↓" : "↑"}</span>{/if}
              </button>
            </th>
          {/each}
          <td></td>
        </tr>
      </thead>
      <tbody>
        {#each rows.slice(page * PAGE, (page + 1) * PAGE) as row (row.member)}
          <PersonRow
            {row}
            {columns}
            {cycles}
            now={live.pulse!.now}
            decide={(body) => decide(row, body).catch(notices.fail)}
          />
        {/each}
      </tbody>
    </table>
    {#if !rows.length}<p class="muted none">{t("dashboard.nobodyFound")}</p>{/if}
  </div>
{:else if members}
  <div class="stack empty">
    <p class="prose">{t("dashboard.nobody")}</p>
    <button class="primary" onclick={() => route.go({ campaign: briefing.id, page: "people" })}>
      {t("dashboard.go.people")}
    </button>
  </div>
{/if}

<style>
  .tools {
    flex: none;
    flex-wrap: wrap;
    gap: 4px 14px;
    padding: 8px 16px;
  }
  .tools .grow {
    min-width: 200px;
  }
  .scroller {
    position: relative;
    flex: 1;
    overflow: auto;
    scroll-padding: 40px 0 0 150px;
  }
  table {
    width: 100%;
    border-spacing: 0;
  }
  thead :is(th, td) {
    position: sticky;
    top: 0;
    z-index: 1;
    padding: 2px 3px;
    background: var(--panel);
    font-weight: 500;
    text-align: left;
  }
  thead .name {
    left: 0;
    z-index: 2;
    padding-left: 9px;
  }
  thead :is(.answers, .seconds, .mark) {
    text-align: right;
  }
  [aria-sort] button {
    color: var(--text);
  }
  .none {
    padding: 16px;
  }
  .empty {
    align-items: center;
    margin: auto;
    padding: 20px;
  }
</style>
