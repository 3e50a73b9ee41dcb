<!-- A draft has no figures yet, but it has a way to go. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import StepList from "./StepList.svelte";
  import { draftSteps } from "./steps";

  interface Props {
    briefing: Schema["Briefing"];
    outline: Schema["DashboardOutline"];
  }
  const { briefing, outline }: Props = $props();
</script>

<div class="scroller">
  <section class="stack">
    <h2>{t("dashboard.draft")}</h2>
    <p class="prose">{t("dashboard.draft.text", { count: outline.uses.work ?? 0 })}</p>
    <StepList steps={draftSteps(briefing.id, outline)} />
  </section>
</div>

<style>
  .scroller {
    display: flex;
    flex: 1;
    overflow: auto;
  }
  section {
    gap: 18px;
    max-width: 520px;
    margin: auto;
    padding: 24px 20px 10vh;
  }
  h2 {
    font-size: var(--title);
  }
</style>
