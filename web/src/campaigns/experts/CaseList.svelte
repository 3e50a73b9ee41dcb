<!-- The cases at one stage, a page at a time. -->
<script lang="ts">
  import Scale from "@lucide/svelte/icons/scale";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";
  import Message from "../play/Message.svelte";
  import Cards from "./Cards.svelte";
  import ClassNames from "./ClassNames.svelte";

  interface Props {
    briefing: Schema["Briefing"];
    shelf: "answered" | "disputed" | "settled";
    count?: number;
    open: (task: number) => void;
  }
  const { briefing, shelf, count, open }: Props = $props();
  const PAGE = 50;
  let start = $state(0);
  let cases = $state.raw<Schema["CaseHead"][]>();
  const total = $derived(count ?? 0);

  $effect(() => {
    if (start && start >= total) start = 0;
    const query = { stage: shelf === "answered" ? ("open" as const) : shelf, start };
    const params = { path: { campaign_id: briefing.id }, query };
    let wanted = true;
    void total; // another count means other cases
    data(api.GET("/api/campaigns/{campaign_id}/cases", { params })).then((found) => {
      if (wanted) cases = found;
    }, notices.fail);
    return () => (wanted = false);
  });
</script>

{#if cases?.length}
  <div class="stack page">
    <Cards {briefing} items={cases} sight={({ task }) => task}>
      {#snippet children({ task, name, reason, how, ruling, teaches })}
        <div class="row">
          <button class="open" onclick={() => open(task)}>
            {t("review.case", { task: String(task) })}
          </button>
          <span class="muted clip">{t("review.task", { name })}</span>
        </div>
        {#if ruling}<ClassNames {briefing} choices={ruling} ruled />{/if}
        <span class="muted">
          {how ? t(`review.how.${how}`) : t(`review.reason.${reason}`)}
          {#if teaches}· {t("review.teaches")}{/if}
        </span>
      {/snippet}
    </Cards>
    {#if total > PAGE}
      <div class="row pages">
        <button disabled={!start} onclick={() => (start -= PAGE)}>{t("review.back")}</button>
        <span class="muted">
          {t("review.page", { first: start + 1, last: start + cases.length, total })}
        </span>
        <button disabled={start + PAGE >= total} onclick={() => (start += PAGE)}>
          {t("review.on")}
        </button>
      </div>
    {/if}
  </div>
{:else if cases}
  <Message icon={Scale} title={t(`review.none.${shelf}`)} text={t(`review.none.${shelf}.text`)} />
{/if}

<style>
  .page {
    flex: 1;
    min-width: 0;
    margin-bottom: auto;
    padding: 16px;
  }
  .open,
  .open:enabled:hover {
    min-height: 0;
    padding: 0;
    outline: none;
    background: none;
    font-weight: 600;
  }
  /* The whole card is the button. */
  .open::after {
    position: absolute;
    inset: 0;
    border-radius: 11px;
    content: "";
  }
  .open:is(:hover, :focus-visible)::after {
    box-shadow: inset 0 0 0 2px var(--accent);
  }
  .pages {
    justify-content: center;
  }
</style>
