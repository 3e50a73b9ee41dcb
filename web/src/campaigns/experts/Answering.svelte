<!-- One case after another, with nothing of anyone else's answers. -->
<script lang="ts">
  import Scale from "@lucide/svelte/icons/scale";
  import { untrack } from "svelte";
  import { api, ApiError, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import { notices } from "../../state/notices.svelte";
  import Lazy from "../play/Lazy.svelte";
  import Message from "../play/Message.svelte";

  interface Props {
    briefing: Schema["Briefing"];
    queue?: Schema["Queue"];
    open: (task: number) => void;
    show: (shelf: "disputed" | "send") => void;
    changed: () => void;
  }
  const { briefing, queue, open, show, changed }: Props = $props();
  const desk = () => import("../desk/Desk.svelte");
  const isOrganiser = me.person?.role === "organiser";
  let task = $state<number | null>();
  let problem = $state("");
  let alone = $state(false);
  let busy = false;

  async function take() {
    const params = { path: { campaign_id: briefing.id } };
    try {
      ({ task } = await data(api.POST("/api/campaigns/{campaign_id}/queue/next", { params })));
      problem = "";
    } catch (error) {
      [task, problem] = [undefined, (error as Error).message];
    }
  }
  take();
  $effect(() => {
    if (queue?.waiting) untrack(() => task === null && take());
  });

  async function send(task_id: number, body: Omit<Schema["Answer"], "ticket">) {
    const params = { path: { campaign_id: briefing.id, task_id } };
    const answered = await data(
      api.POST("/api/campaigns/{campaign_id}/cases/{task_id}/answer", { params, body }),
    );
    if (!alone || answered.stage !== "open") return answered;
    const choices = body.choices.map((choice) => (choice === "maybe" ? "cannot-tell" : choice));
    return data(
      api.PUT("/api/campaigns/{campaign_id}/cases/{task_id}/ruling", { params, body: { choices } }),
    );
  }

  async function onanswer(answer: Omit<Schema["Answer"], "ticket">) {
    if (busy || !task) return;
    busy = true;
    try {
      const { stage, how, task: number } = await send(task, answer);
      if (stage === "disputed") open(number);
      else {
        notices.say(t(`review.saved.${how ?? "open"}`, { task: String(number) }));
        await take();
      }
    } catch (error) {
      notices.fail(error);
      // After a lost connection the answer stays in its form, to be sent again.
      if (error instanceof ApiError && [404, 409].includes(error.status ?? 0)) await take();
    }
    busy = false;
    changed();
  }
</script>

{#if task}
  <Lazy load={desk}>
    {#snippet children(Desk)}
      <Desk {briefing} sight={task!} title={t("review.case", { task: String(task) })} {onanswer}>
        <p class="muted">{t("review.blind")}</p>
        {#if isOrganiser}
          <label class="row">
            <input type="checkbox" bind:checked={alone} />{t("review.aloneAlways")}
          </label>
        {/if}
      </Desk>
    {/snippet}
  </Lazy>
{:else if problem}
  <Message title={t("play.trouble")} text={problem} retry={take} />
{:else if task === null}
  <Message
    icon={Scale}
    title={t("review.none.waiting")}
    text={t(queue?.waiting ? "review.none.taken" : "review.none.waiting.text")}
  >
    {#if queue?.disputed}
      <button class="primary large" onclick={() => show("disputed")}>
        {t("review.toSettle", { count: queue.disputed })}
      </button>
    {:else if isOrganiser && briefing.state !== "draft"}
      <button class="large" onclick={() => show("send")}>{t("review.send.title")}</button>
    {/if}
  </Message>
{/if}
