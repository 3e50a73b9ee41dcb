<!-- One case at the desk, with all that was said of it. It follows what other experts do. -->
<script lang="ts">
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { poll } from "../../lib/polling";
  import { notices } from "../../state/notices.svelte";
  import Lazy from "../play/Lazy.svelte";
  import Message from "../play/Message.svelte";
  import Evidence from "./Evidence.svelte";
  import Settled from "./Settled.svelte";
  import Settling from "./Settling.svelte";

  interface Props {
    briefing: Schema["Briefing"];
    task: number;
    changed: () => void;
    onward: () => void;
  }
  const { briefing, task, changed, onward }: Props = $props();
  const desk = () => import("../desk/Desk.svelte");
  const path = $derived({ campaign_id: briefing.id, task_id: task });
  let found = $state.raw<Schema["Case"]>();
  let problem = $state("");
  let standing = $state<HTMLElement>();
  let acts = 0;

  async function refresh() {
    const before = acts;
    try {
      const params = { path };
      const now = await data(api.GET("/api/campaigns/{campaign_id}/cases/{task_id}", { params }));
      if (found && now.stage !== found.stage) changed();
      // A reply that set out before the expert's last act is out of date.
      if (before === acts) found = now;
    } catch (error) {
      problem = (error as Error).message;
    }
  }
  $effect(() => poll(1_500, refresh));

  async function act(request: Promise<{ data?: Schema["Case"] }>) {
    try {
      found = await data(request);
      acts += 1;
      standing?.focus(); // the button that was pressed may be gone
    } catch (error) {
      notices.fail(error);
      await refresh();
    }
    changed();
  }
</script>

{#if found}
  {const shown = $derived(found)}
  <Lazy load={desk}>
    {#snippet children(Desk)}
      <Desk {briefing} sight={task} title={t("review.case", { task: String(task) })}>
        <div class="stack case">
          <div>
            <p class="standing" role="status" tabindex="-1" bind:this={standing}>
              {shown.how ? t(`review.how.${shown.how}`) : t(`review.stage.${shown.stage}`)}
            </p>
            <p class="muted">
              {t("review.task", { name: shown.name })} · {t(`review.reason.${shown.reason}`)}
            </p>
          </div>
          <Evidence {briefing} found={shown} />
          {#if shown.ruling}
            <Settled {briefing} found={shown} {path} {act} />
          {:else}
            <Settling {briefing} found={shown} {path} {act} />
          {/if}
          <button onclick={onward}>{t("review.next")}</button>
        </div>
      </Desk>
    {/snippet}
  </Lazy>
{:else if problem}
  <Message title={t("review.case", { task: String(task) })} text={problem}>
    <button class="primary large" onclick={onward}>{t("review.next")}</button>
  </Message>
{/if}

<style>
  .case {
    gap: 14px;
    padding-bottom: 14px;
  }
  .standing {
    outline: none;
    color: var(--accent);
    font-weight: 600;
  }
</style>
