<!-- A task of the map: its picture, its label, and what people said. -->
<script lang="ts">
  import ChevronLeft from "@lucide/svelte/icons/chevron-left";
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import X from "@lucide/svelte/icons/x";
  import IconButton from "../../components/IconButton.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { number, t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";
  import { route } from "../route.svelte";
  import { COLOURS, type Standing } from "./points";
  import { answerText, whole } from "./wording";

  interface Props {
    briefing: Schema["Briefing"];
    id: number;
    standing: Standing;
    label?: string;
    percent: number;
    /** Changes when the votes may have. */
    version: number;
    move: (step: 1 | -1) => void;
    close: () => void;
  }
  const { briefing, id, standing, label, percent, version, move, close }: Props = $props();
  let task = $state.raw<Schema["DashboardTask"]>();
  let unpictured = $state<number>();
  const address = $derived(`${briefing.id} ${id} ${version}`);

  $effect(() => {
    const [campaign_id, task_id] = address.split(" ").map(Number);
    const params = { path: { campaign_id, task_id } };
    data(api.GET("/api/campaigns/{campaign_id}/dashboard/tasks/{task_id}", { params })).then(
      (found) => found.id === id && (task = found),
      notices.fail,
    );
  });
</script>

<section class="floating stack" aria-label={t("dashboard.task")}>
  <header class="row tight">
    <h3 class="grow clip" aria-live="polite">
      {task?.id === id ? t("dashboard.task.name", { name: task.name }) : ""}
    </h3>
    <IconButton icon={ChevronLeft} title={t("dashboard.task.previous")} onclick={() => move(-1)} />
    <IconButton icon={ChevronRight} title={t("dashboard.task.next")} onclick={() => move(1)} />
    <IconButton icon={X} title={t("close")} onclick={close} />
  </header>
  {#if unpictured !== id}
    {#key id}
      <img
        src="/api/campaigns/{briefing.id}/sights/{id}/picture.jpg?v={briefing.revision}"
        alt={t("dashboard.task.picture")}
        onerror={() => (unpictured = id)}
      />
    {/key}
  {/if}
  <div class="stack facts">
    <p>
      <i class="swatch" style:background={COLOURS[standing]}></i>
      {t(`dashboard.standing.${standing}`)}
    </p>
    {#if task?.id === id}
      {#if task.known}
        <p><b>{answerText(briefing, task.known)}</b></p>
      {:else if label}
        <p>
          <b>{label}</b>
          <span class="muted">{t("dashboard.task.sure", { percent: whole(percent / 100) })}</span>
        </p>
      {/if}
      <ul aria-label={t("dashboard.task.votes")}>
        {#each task.votes as { choices, people } (`${choices}`)}
          <li class="row vote" style:--share="{(100 * people) / task.votes[0].people}%">
            <span class="grow">{answerText(briefing, choices)}</span>
            <span class="number">{number(people)}</span>
          </li>
        {/each}
      </ul>
      {#if task.latest.length}
        <details>
          <summary class="muted">{t("dashboard.task.latest")}</summary>
          <ul>
            {#each task.latest as { name, excluded, choices, comment }, place (place)}
              <li class="muted">
                {name}{excluded ? ` (${t("dashboard.excluded")})` : ""}: {answerText(
                  briefing,
                  choices,
                )}
                {#if comment}<q>{comment}</q>{/if}
              </li>
            {/each}
          </ul>
        </details>
      {/if}
      {#if standing === "expert" || standing === "ruled"}
        <button onclick={() => route.go({ campaign: briefing.id, page: "review", case: id })}>
          {t("dashboard.task.review")}
        </button>
      {/if}
    {/if}
  </div>
</section>

<style>
  section {
    position: absolute;
    inset: 54px auto auto 8px;
    gap: 6px;
    width: 270px;
    max-height: calc(100% - 110px);
    padding: 4px 10px 10px;
    overflow: auto;
    background: var(--panel);
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
  }
  img {
    flex: none;
    width: 100%;
    border-radius: var(--radius);
    aspect-ratio: 1;
    object-fit: contain;
  }
  .facts {
    gap: 6px;
  }
  .vote {
    margin-bottom: 2px;
    padding: 2px 6px;
    border-radius: 4px;
    background: linear-gradient(90deg, var(--hover) var(--share), transparent 0);
  }
  summary {
    cursor: pointer;
  }
  @media (max-width: 600px) {
    section {
      inset: auto 8px 8px;
      display: grid;
      grid-template-columns: auto 1fr;
      gap: 2px 10px;
      width: auto;
      max-height: 62%;
    }
    header {
      grid-column: 1 / -1;
    }
    img {
      width: 140px;
    }
  }
</style>
