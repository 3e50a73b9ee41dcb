<!-- Known answers: where they come from, and how they are split among the uses. -->
<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import AnswersForm from "./AnswersForm.svelte";
  import Confirm from "./Confirm.svelte";
  import type { Editor } from "./editor.svelte";
  import Section from "./Section.svelte";

  const { editor, briefing }: { editor: Editor; briefing: Schema["Briefing"] } = $props();
  const { gold, test, exam, practice } = $derived(editor.view.counts);
  let adding = $state(false);
  let button: HTMLElement;
</script>

<Section title={t("setup.answers")} hint={t("setup.answers.hint")}>
  <div class="row wrap">
    <button
      type="button"
      bind:this={button}
      aria-expanded={adding}
      onclick={() => (adding = !adding)}
    >
      <Plus size={15} />{t("setup.answers.add")}
    </button>
    {#if editor.isDraft && gold + test + exam + practice}
      <Confirm
        text={t("setup.answers.clear")}
        question={t("setup.answers.clear.sure", { count: gold + test + exam + practice })}
        onconfirm={() => editor.attempt.run(() => editor.clearAnswers())}
      />
    {/if}
  </div>
  {#if adding}<AnswersForm
      {editor}
      {briefing}
      ondone={() => ((adding = false), button.focus())}
    />{/if}
</Section>
