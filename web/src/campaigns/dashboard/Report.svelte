<!-- A study's analyses. A newer page is offered, and not put in while someone reads. -->
<script lang="ts">
  import { t } from "../../lib/messages";
  import type { Live } from "./live.svelte";
  import { moment } from "./wording";

  const { live, phase }: { live: Live; phase: "work" | "test" } = $props();
  const newest = $derived(live.pulse!.made[`${phase}-report`]);
  const address = $derived(`${live.address}/reports/${phase}.html`);
  let frame = $state<HTMLIFrameElement>();
  let shown = $state<number>();

  $effect(() => {
    if (newest && !(shown && frame?.contentWindow?.scrollY)) shown = newest;
  });
</script>

{#if shown}
  <div class="row">
    <span class="muted number">
      {t("dashboard.made", { time: moment(shown, live.pulse!.now) })}
    </span>
    {#if newest !== shown}
      <button class="primary" onclick={() => (shown = newest)}>
        {t("dashboard.report.newer")}
      </button>
    {/if}
    <span class="grow"></span>
    <a href={address} download="{phase === 'work' ? 'tasks' : 'training'}-report.html">
      {t("dashboard.report.download")}
    </a>
  </div>
  {#key shown}
    <iframe
      bind:this={frame}
      src="{address}?v={shown}"
      title={t(`dashboard.panel.${phase}`)}
      sandbox="allow-same-origin"
    ></iframe>
  {/key}
{:else}
  <p class="muted" role="status">{t("dashboard.working")}</p>
{/if}

<style>
  .row {
    flex: none;
    min-height: 40px;
    padding: 0 16px;
  }
  a {
    color: var(--accent);
  }
  iframe {
    flex: 1;
    border: 0;
    background: #fff;
  }
  p {
    margin: auto;
  }
</style>
