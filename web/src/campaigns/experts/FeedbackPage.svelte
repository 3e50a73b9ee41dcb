<!-- What experts decided on tasks that the reader answered. -->
<script lang="ts">
  import Check from "@lucide/svelte/icons/check";
  import MessageSquare from "@lucide/svelte/icons/message-square";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";
  import Message from "../play/Message.svelte";
  import Cards from "./Cards.svelte";
  import ClassNames from "./ClassNames.svelte";

  const { briefing }: { briefing: Schema["Briefing"] } = $props();
  let shown = $state.raw<Schema["Reviewed"][]>([]);
  let total = $state<number>();
  let problem = $state("");

  async function load() {
    const params = { path: { campaign_id: briefing.id }, query: { start: shown.length } };
    try {
      const page = await data(api.GET("/api/campaigns/{campaign_id}/feedback", { params }));
      // A ruling made meanwhile pushes one that is shown on to the next page.
      const fresh = page.shown.filter((own) => !shown.some(({ ticket }) => ticket === own.ticket));
      shown = [...shown, ...fresh];
      total = fresh.length ? page.total : shown.length;
    } catch (error) {
      if (total === undefined) problem = (error as Error).message;
      else notices.fail(error);
    }
  }
  load();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (so that the keyboard can scroll it) -->
<main tabindex="0">
  {#if total}
    <div class="stack page">
      <div>
        <h2>{t("feedback.title", { count: total })}</h2>
        <p class="lead">{t("feedback.lead")}</p>
      </div>
      <Cards {briefing} items={shown} sight={({ ticket }) => ticket}>
        {#snippet children({ number, choices, ruling, agrees, note })}
          <div class="row">
            <h3 class="grow">{t("feedback.task", { number })}</h3>
            {#if agrees}
              <span class="row tight agrees"><Check size={15} />{t("feedback.agrees")}</span>
            {/if}
          </div>
          <dl>
            <dt class="muted">{t("feedback.you")}</dt>
            <dd><ClassNames {briefing} {choices} /></dd>
            <dt class="muted">{t("feedback.experts")}</dt>
            <dd><b><ClassNames {briefing} choices={ruling} ruled /></b></dd>
          </dl>
          {#if note}<p class="prose">{note}</p>{/if}
        {/snippet}
      </Cards>
      {#if shown.length < total}
        <button class="large" onclick={load}>{t("feedback.more")}</button>
      {/if}
    </div>
  {:else if total === 0}
    <Message icon={MessageSquare} title={t("feedback.none")} text={t("feedback.none.text")} />
  {:else if problem}
    <Message title={t("play.trouble")} text={problem} retry={load} />
  {/if}
</main>

<style>
  main {
    display: flex;
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  .page {
    gap: 16px;
    width: min(1100px, 100%);
    margin: 0 auto auto;
    padding: 20px 16px;
  }
  h2 {
    font-size: var(--title);
  }
  .lead {
    color: var(--muted);
    font-size: var(--reading);
  }
  .agrees {
    color: var(--accent);
  }
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 2px 10px;
    align-items: baseline;
    font-size: var(--reading);
  }
  .prose {
    padding-left: 10px;
    border-left: 2px solid var(--accent);
  }
</style>
