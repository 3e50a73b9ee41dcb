<!-- A ruling: its note, teaching with it, and taking it back. -->
<script lang="ts">
  import GraduationCap from "@lucide/svelte/icons/graduation-cap";
  import Undo from "@lucide/svelte/icons/undo-2";
  import { api } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { CASE, type Acting } from "./acting";
  import ClassNames from "./ClassNames.svelte";

  const { briefing, found, path, act }: Acting = $props();
  const saved = $derived(found.note); // a string, so that a poll does not wipe what is being typed
  let note = $derived(saved);
  const params = $derived({ path });

  const save = () => act(api.PUT(`${CASE}/note`, { params, body: { note } }));
  async function teach() {
    if (note.trim() !== saved) await save();
    await act(api.POST(`${CASE}/teaching`, { params }));
  }
</script>

<section class="stack ruling" aria-label={t("review.ruling")}>
  <h3>{t("review.ruling")}{found.teaches ? ` · ${t("review.teaches")}` : ""}</h3>
  <b><ClassNames {briefing} choices={found.ruling!} ruled /></b>
  <label class="field">
    <span class="muted">{t("review.note")}</span>
    <textarea rows="3" maxlength="2000" bind:value={note}></textarea>
  </label>
  {#if note.trim() !== saved}
    <button class="primary" onclick={save}>{t("review.saveNote")}</button>
  {/if}
</section>
<div class="row">
  {#if found.may_teach}
    <button class="grow" title={t("review.teach.hint")} onclick={teach}>
      <GraduationCap size={16} />{t("review.teach")}
    </button>
  {/if}
  <button onclick={() => act(api.DELETE(`${CASE}/ruling`, { params }))}>
    <Undo size={16} />{t("review.reopen")}
  </button>
</div>

<style>
  .ruling {
    gap: 6px;
    padding: 10px;
    border: 1px solid var(--accent);
    border-radius: var(--radius);
  }
  b {
    font-size: var(--reading);
  }
  textarea {
    resize: vertical;
  }
</style>
