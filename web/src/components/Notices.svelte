<!-- Messages and running jobs, over the lower edge of the screen. -->
<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { t } from "../lib/messages";
  import { notices } from "../state/notices.svelte";
  import { project } from "../state/project.svelte";
  import IconButton from "./IconButton.svelte";
  import Progress from "./Progress.svelte";
</script>

<div class="stack corner" aria-live="polite">
  {#each project.running as job (job.id)}
    <div class="floating card job"><Progress {job} /></div>
  {/each}
  {#each notices.shown as notice (notice)}
    <div class="floating card row" role={notice.error ? "alert" : undefined}>
      <div class="grow">
        <p class={{ error: notice.error }}>{notice.text}</p>
        {#each notice.details as detail, place (place)}<p class="muted">{detail}</p>{/each}
      </div>
      <IconButton icon={X} title={t("close")} onclick={() => notices.dismiss(notice)} />
    </div>
  {/each}
</div>

<style>
  .corner {
    position: fixed;
    inset: auto 10px 72px;
    z-index: 10;
    align-items: center;
    pointer-events: none;
  }
  .card {
    max-width: min(520px, 100%);
    padding: 6px 6px 6px 14px;
    background: var(--raised);
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
    pointer-events: auto;
  }
  .job {
    width: 320px;
  }
  @media (max-width: 900px) {
    .corner {
      bottom: 110px;
    }
  }
</style>
