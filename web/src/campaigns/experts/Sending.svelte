<!-- An organiser adds tasks to the experts' queue. -->
<script lang="ts">
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";
  import { project } from "../../state/project.svelte";
  import Offer from "./Offer.svelte";

  const { briefing, changed }: { briefing: Schema["Briefing"]; changed: () => void } = $props();
  const KINDS = ["checks", "inconsistent", "broad", "unsettled"] as const;
  const hasTree = $derived(briefing.legend.some(({ parent }) => typeof parent === "number"));
  let count = $state(50);
  let percent = $state(50);

  async function send(event: Event, kind: (typeof KINDS)[number]) {
    event.preventDefault();
    const params = { path: { campaign_id: briefing.id } };
    const body = {
      kind,
      ...(kind === "checks" && { count }),
      ...(kind === "inconsistent" && { consistency: percent / 100 }),
    };
    await data(api.POST("/api/campaigns/{campaign_id}/queue", { params, body }))
      .then((job) => project.follow(job))
      .catch(notices.fail);
    changed();
  }
</script>

<div class="stack page">
  <div>
    <h2>{t("review.send.title")}</h2>
    <p>{t(briefing.state === "draft" ? "review.send.draft" : "review.send.lead")}</p>
  </div>
  {#each KINDS.filter((kind) => kind !== "broad" || hasTree) as kind (kind)}
    <Offer title={t(`review.send.${kind}`)} text={t(`review.send.${kind}.text`)}>
      <form class="row" onsubmit={(event) => send(event, kind)}>
        {#if kind === "checks"}
          <label class="row">
            {t("review.send.count")}
            <input type="number" min="1" max="100000" required bind:value={count} />
          </label>
        {:else if kind === "inconsistent"}
          <label class="row">
            {t("review.send.percent")}
            <input type="number" min="5" max="99" required bind:value={percent} />
          </label>
        {/if}
        <button disabled={briefing.state === "draft"}>{t("review.send.go")}</button>
      </form>
    </Offer>
  {/each}
</div>

<style>
  .page {
    width: min(860px, 100%);
    margin: 0 auto auto;
    padding: 20px 16px;
  }
  h2 {
    font-size: var(--large);
  }
  p {
    color: var(--muted);
  }
  input {
    width: 72px;
  }
</style>
