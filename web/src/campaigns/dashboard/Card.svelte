<!-- A part of the overview, which says when its figures were worked out. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { t } from "../../lib/messages";
  import type { Kind, Live } from "./live.svelte";
  import { moment } from "./wording";

  interface Props {
    title: string;
    live: Live;
    digest?: Extract<Kind, "pace" | "tasks" | "crowd">;
    children: Snippet;
  }
  const { title, live, digest, children }: Props = $props();
  const made = $derived(digest && live.pulse!.made[digest]);
</script>

<section class="stack" aria-label={title}>
  <div class="row">
    <h3 class="grow">{title}</h3>
    {#if made}
      <span class="muted number">
        {t("dashboard.made", { time: moment(made, live.pulse!.now) })}
      </span>
    {/if}
  </div>
  {#if !digest || live[digest]}
    {@render children()}
  {:else}
    <p class="muted">{t("dashboard.working")}</p>
  {/if}
</section>

<style>
  section {
    padding: 14px 16px 16px;
    border-bottom: 1px solid var(--line);
  }
</style>
