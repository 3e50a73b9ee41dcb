<!-- The organiser's page for bringing people in, and for looking after their accounts. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";
  import { Directory } from "./directory.svelte";
  import Handout from "./Handout.svelte";
  import Invitations from "./Invitations.svelte";
  import PersonDialog from "./PersonDialog.svelte";

  const PAGE = 100;
  const { briefing }: { briefing: Schema["Briefing"] } = $props();
  const id = $derived(briefing.id);
  const directory = $derived(new Directory(id));
  let everyone = $state(false);
  let search = $state("");
  let most = $state(PAGE);
  let chosen = $state.raw<Schema["Listed"]>();
  let handout = $state.raw<Schema["Handout"]>();
  const hand = (links: Schema["Handout"]) => ([chosen, handout] = [undefined, links]);

  const plain = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const all = $derived(directory.view?.people ?? []);
  const own = $derived(
    all.filter(({ person, campaigns }) => person.role !== "organiser" && campaigns.includes(id)),
  );
  const found = $derived(
    (everyone ? all : own)
      .filter(({ person }) => plain(person.name).includes(plain(search.trim())))
      .reverse(),
  );
  const background = ({ facts }: Schema["Person"]) =>
    Object.entries(facts)
      .map(([fact, value]) => `${fact}: ${value}`)
      .join(" · ");

  // The organiser watches people come in. A long list costs the server more, so is asked for less.
  const wait = $derived(all.length > 300 ? 20_000 : 3000);
  $effect(() => {
    directory.load().catch(notices.fail);
    const timer = setInterval(() => document.hidden || directory.load().catch(() => {}), wait);
    return () => clearInterval(timer);
  });
</script>

<main>
  {#if directory.view}
    <div class="stack ways"><Invitations {briefing} {directory} {hand} /></div>
    <section class="stack" aria-label={t("people.list")}>
      <div class="row tools">
        <div class="row tight grow">
          <button class="quiet" aria-pressed={!everyone} onclick={() => (everyone = false)}>
            {t("people.here", { count: own.length })}
          </button>
          <button class="quiet" aria-pressed={everyone} onclick={() => (everyone = true)}>
            {t("people.everyone", { count: all.length })}
          </button>
        </div>
        <input
          type="search"
          placeholder={t("people.search")}
          aria-label={t("people.search")}
          bind:value={search}
        />
      </div>
      {#if found.length}
        <table>
          <thead>
            <tr>
              <th>{t("people.nickname")}</th>
              <th>{t("people.role")}</th>
              <th class="wide-only">{t("people.background")}</th>
              <th>{t("people.access")}</th>
            </tr>
          </thead>
          <tbody>
            {#each found.slice(0, most) as listed (listed.person.id)}
              <tr>
                <td>
                  <button class="quiet" aria-haspopup="dialog" onclick={() => (chosen = listed)}>
                    <span class="clip">{listed.person.name}</span>
                  </button>
                </td>
                <td>{t(`account.role.${listed.person.role}`)}</td>
                <td class="wide-only muted">{background(listed.person)}</td>
                <td class="muted">{t(`people.access.${listed.access}`)}</td>
              </tr>
            {/each}
          </tbody>
        </table>
        {#if found.length > most}
          <button onclick={() => (most += PAGE)}>
            {t("people.more", { count: found.length - most })}
          </button>
        {/if}
      {:else}
        <p class="none">{t(search ? "people.unmatched" : "people.none")}</p>
      {/if}
    </section>
  {/if}
</main>
{#if handout}
  <Handout {handout} close={() => (handout = undefined)} />
{:else if chosen}
  <PersonDialog listed={chosen} {directory} {hand} close={() => (chosen = undefined)} />
{/if}

<style>
  main {
    display: grid;
    flex: 1;
    grid-template-columns: 360px minmax(0, 1fr);
    gap: 28px;
    align-content: start;
    padding: 20px max(14px, 50% - 600px);
    overflow: auto;
  }
  .ways {
    gap: 14px;
  }
  .tools {
    flex-wrap: wrap;
  }
  .tools .grow {
    min-width: max-content;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  th {
    color: var(--muted);
    font-size: var(--small);
    font-weight: 400;
    text-align: left;
  }
  th:first-child,
  th.wide-only {
    width: 34%;
  }
  th,
  td {
    height: 36px;
    padding: 0 8px;
    border-bottom: 1px solid var(--line);
  }
  td:first-child {
    padding: 0;
  }
  td button.quiet {
    justify-content: start;
    width: 100%;
    color: var(--accent);
  }
  .none {
    margin: 60px auto;
    color: var(--muted);
    text-align: center;
  }
  @media (max-width: 900px) {
    main {
      grid-template-columns: minmax(0, 1fr);
    }
    th:first-child {
      width: 44%;
    }
  }
</style>
