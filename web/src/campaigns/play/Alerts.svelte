<!-- What someone should know, without being stopped by it. -->
<script lang="ts">
  import Coffee from "@lucide/svelte/icons/coffee";
  import Rabbit from "@lucide/svelte/icons/rabbit";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";
  import Undo from "@lucide/svelte/icons/undo-2";
  import X from "@lucide/svelte/icons/x";
  import IconButton from "../../components/IconButton.svelte";
  import { t } from "../../lib/messages";
  import type { Alert, View } from "./sitting";

  interface Props {
    view: View;
    isGame: boolean;
    ondismiss: (alert: Alert) => void;
  }
  const { view, isGame, ondismiss }: Props = $props();
  const ICONS: Partial<Record<Alert, typeof X>> = { rest: Coffee, hasty: Rabbit, undone: Undo };

  function textOf(alert: Alert): string {
    const { lost, turn } = view;
    if (alert === "undone" && isGame && !turn?.total) return t("play.alert.withdrawn");
    if (alert !== "lost" || !lost) return t(`play.alert.${alert}`);
    const { status, message } = lost.refusal;
    const why = status === 409 ? t("play.closed.text") : status === 404 ? t("play.gone") : message;
    return `${t("play.alert.lost", { count: lost.count })} ${why}`;
  }
</script>

<div class="alerts" aria-live="polite">
  {#each view.alerts as alert (alert)}
    {const Icon = ICONS[alert] ?? TriangleAlert}
    <div class="row alert" data-alert={alert}>
      <Icon size={18} />
      <p class="grow">{textOf(alert)}</p>
      <IconButton icon={X} title={t("close")} onclick={() => ondismiss(alert)} />
    </div>
  {/each}
  {#if view.status === "logged-out"}
    <div class="row alert">
      <TriangleAlert size={18} />
      <p class="grow">{t("play.loggedOut")}</p>
      <button onclick={() => location.reload()}>{t("play.logIn")}</button>
    </div>
  {:else if !view.durable && view.status === "offline"}
    <div class="row alert"><TriangleAlert size={18} />{t("play.fragile")}</div>
  {/if}
</div>

<style>
  .alerts {
    align-self: center;
    width: min(100%, 760px);
    padding: 0 12px;
  }
  .alert {
    gap: 10px;
    min-height: 42px;
    margin: 4px 0;
    padding: 4px 4px 4px 12px;
    border-radius: 11px;
    background: var(--raised);
    overflow-wrap: anywhere;
  }
  .alert > :global(svg) {
    color: var(--caution);
  }
  [data-alert="lost"] > :global(svg) {
    color: var(--danger);
  }
</style>
