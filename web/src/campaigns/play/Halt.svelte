<!-- Why there is no task on the screen. -->
<script lang="ts">
  import CloudOff from "@lucide/svelte/icons/cloud-off";
  import Flag from "@lucide/svelte/icons/flag";
  import GraduationCap from "@lucide/svelte/icons/graduation-cap";
  import Hourglass from "@lucide/svelte/icons/hourglass";
  import PartyPopper from "@lucide/svelte/icons/party-popper";
  import Pause from "@lucide/svelte/icons/pause";
  import UserX from "@lucide/svelte/icons/user-x";
  import { t } from "../../lib/messages";
  import { route } from "../route.svelte";
  import Marks from "./Marks.svelte";
  import Message from "./Message.svelte";
  import { isPhase, type View } from "./sitting";

  interface Props {
    view: View;
    isGame: boolean;
    id: number;
    onrefresh: () => void;
  }
  const { view, isGame, id, onrefresh }: Props = $props();
  const { turn, status, waiting, shut } = $derived(view);
  const ICONS = {
    held: Hourglass,
    waiting: Hourglass,
    failed: GraduationCap,
    finished: PartyPopper,
    paused: Pause,
    closed: Flag,
    excluded: UserX,
  };
  const why = $derived.by(() => {
    if (!turn || turn.stage === "lesson" || turn.tickets.length) return undefined;
    return isPhase(turn.stage) ? "waiting" : turn.stage;
  });
</script>

{#if shut}
  <Message
    title={t("play.trouble")}
    text={shut.status === 404 ? t("play.removed") : shut.message}
    retry={onrefresh}
  />
{:else if turn && why}
  <Message icon={ICONS[why]} title={t(`play.${why}`)} text={t(`play.${why}.text`)}>
    {#if why === "failed"}<Marks {turn} />{/if}
    {#if why === "held" || why === "waiting" || why === "paused"}
      <button class="large" onclick={onrefresh}>{t("play.check")}</button>
    {/if}
    {#if isGame && ["waiting", "finished", "closed"].includes(why)}
      <button class="primary large" onclick={() => route.go({ campaign: id, page: "board" })}>
        {t("play.toBoard")}
      </button>
    {/if}
  </Message>
{:else if status === "offline"}
  <Message
    icon={CloudOff}
    title={t("play.offline")}
    text={waiting ? t("play.offline.kept", { count: waiting }) : t("play.unreachable")}
    retry={onrefresh}
  />
{:else if status !== "logged-out"}
  <p class="muted">{t("loading")}</p>
{/if}

<style>
  .muted {
    margin: auto;
  }
</style>
