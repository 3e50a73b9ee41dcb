<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { t, type Message } from "../lib/messages";
  import { project, type Job } from "../state/project.svelte";
  import IconButton from "./IconButton.svelte";

  let { job }: { job: Job } = $props();
  const title = $derived(t(`job.${job.kind}` as Message, { name: job.title }));
</script>

<div class="row">
  <div class="grow">
    <p class="clip">{title}</p>
    <p class="muted">{job.stage}</p>
    {#if job.total}
      <progress value={job.done} max={job.total} aria-label={title}></progress>
    {:else}
      <progress aria-label={title}></progress>
    {/if}
  </div>
  <IconButton icon={X} title={t("cancel")} onclick={() => project.cancel(job)} />
</div>
