<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { focused } from "./focus";
  import Prose from "./Prose.svelte";
  import Unlocks from "./Unlocks.svelte";

  interface Props {
    lesson: Schema["Lesson"];
    busy: boolean;
    onnext: () => void;
  }
  const { lesson, busy, onnext }: Props = $props();
</script>

<article class="stack">
  <h2>{lesson.title}</h2>
  <Prose text={lesson.text} />
  <Unlocks {lesson} />
  <footer class="stack">
    <button class="primary large" aria-busy={busy} onclick={onnext} {@attach focused}>
      {t("play.continue")}
    </button>
    <p class="muted">{t("play.reread")}</p>
  </footer>
</article>

<style>
  article {
    flex: none;
    gap: 16px;
    width: min(100%, 640px);
    margin: 0 auto;
    padding: clamp(12px, 6vh, 64px) 20px 0;
  }
  h2 {
    font-size: var(--title);
    line-height: 1.25;
    overflow-wrap: anywhere;
  }
  footer {
    position: sticky;
    bottom: 0;
    gap: 8px;
    padding: 20px 0 14px;
    background: linear-gradient(transparent, var(--canvas) 16px);
    text-align: center;
  }
  @media (max-width: 600px) {
    article {
      flex: 1 0 auto;
      padding-top: 12px;
    }
    footer {
      margin-top: auto;
    }
  }
</style>
