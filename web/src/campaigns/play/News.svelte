<!-- Between two phases: an exam's mark, and what comes next. -->
<script lang="ts">
  import GraduationCap from "@lucide/svelte/icons/graduation-cap";
  import PartyPopper from "@lucide/svelte/icons/party-popper";
  import { percent, t } from "../../lib/messages";
  import type { Turn } from "./courier";
  import { focused } from "./focus";
  import Message from "./Message.svelte";
  import { isPhase } from "./sitting";

  interface Props {
    turn: Turn;
    mark?: number;
    isGame: boolean;
    onnext: () => void;
  }
  const { turn, mark, isGame, onnext }: Props = $props();
  const needed = $derived(percent(turn.pass_mark ?? 0));
  const passed = $derived(mark !== undefined && mark >= (turn.pass_mark ?? 0) - 1e-9);
  const phase = $derived(isPhase(turn.stage) ? turn.stage : undefined);
  const title = $derived(
    mark === undefined
      ? t(`play.begin.${phase ?? "work"}`)
      : t(passed ? "play.passed" : "play.missed"),
  );
  const text = $derived(
    [
      mark !== undefined && t("play.mark", { mark: percent(mark), needed }),
      phase &&
        t(`play.begin.${phase === "work" && isGame ? "game" : phase}.text`, {
          count: turn.total ?? 0,
          needed,
        }),
    ]
      .filter(Boolean)
      .join(" "),
  );
</script>

<Message icon={passed || phase === "work" ? PartyPopper : GraduationCap} {title} {text}>
  <button class="primary large" onclick={onnext} {@attach focused}>{t("play.continue")}</button>
</Message>
