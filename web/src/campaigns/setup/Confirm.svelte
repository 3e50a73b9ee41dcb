<!-- A button that asks once more, in its own place. -->
<script lang="ts">
  import { t } from "../../lib/messages";

  interface Props {
    text: string;
    question: string;
    onconfirm: () => void;
  }
  const { text, question, onconfirm }: Props = $props();
  let asking = $state(false);
  let asked = false;
  const focus = (button: HTMLElement) => void (asked && button.focus());
</script>

{#if asking}
  <div class="row" role="group" aria-label={question}>
    <span class="grow">{question}</span>
    <button type="button" onclick={() => (asking = false)} {@attach focus}>{t("cancel")}</button>
    <button type="button" class="error" onclick={() => ((asking = false), onconfirm())}>
      {text}
    </button>
  </div>
{:else}
  <button type="button" class="quiet" onclick={() => (asking = asked = true)} {@attach focus}>
    {text}
  </button>
{/if}

<style>
  div {
    flex-basis: 100%;
    flex-wrap: wrap;
  }
  span {
    min-width: 150px;
  }
</style>
