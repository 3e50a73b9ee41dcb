<!-- What the campaign holds, what its check found, and the ways on. -->
<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { number, t } from "../../lib/messages";
  import Confirm from "./Confirm.svelte";
  import type { Editor } from "./editor.svelte";

  const { editor, briefing }: { editor: Editor; briefing: Schema["Briefing"] } = $props();
  const { view, attempt } = $derived(editor);
  const uses = ["work", "gold", "test", "exam", "practice"] as const;
  const save = (...how: Parameters<Editor["save"]>) => attempt.run(() => editor.save(...how));
</script>

<aside class="stack" aria-label={t("setup.standing")}>
  {#key briefing.revision}
    <img
      alt={t("setup.cover")}
      src="/api/campaigns/{view.id}/cover.jpg?v={briefing.revision}"
      onerror={({ currentTarget }) => currentTarget.setAttribute("hidden", "")}
    />
  {/key}
  <dl>
    {#each uses as use (use)}
      <div>
        <dt class="muted">{t(`setup.use.${use}`)}</dt>
        <dd class="number" data-use={use}>{number(view.counts[use])}</dd>
      </div>
    {/each}
  </dl>
  <p>{t(`setup.state.${view.state}`)}</p>
  <div class="row actions">
    {#if view.state === "draft"}
      <button type="button" onclick={() => save(undefined, "work")}>{t("setup.try")}</button>
      <button type="button" class="primary" onclick={() => save("open", "people")}>
        {t("setup.open")}
      </button>
      <Confirm
        text={t("setup.delete")}
        question={t("setup.delete.sure")}
        onconfirm={() => attempt.run(() => editor.remove())}
      />
    {:else}
      {#if view.state === "open"}
        <button type="button" class="primary" onclick={() => save(undefined, "people")}>
          {t("setup.invite")}
        </button>
      {/if}
      <button type="button" onclick={() => save(view.state === "open" ? "paused" : "open")}>
        {t(view.state === "open" ? "setup.pause" : "setup.reopen")}
      </button>
      {#if view.state !== "closed"}
        <Confirm
          text={t("setup.close")}
          question={t("setup.close.sure")}
          onconfirm={() => save("closed")}
        />
      {/if}
    {/if}
  </div>
  <!-- These are about what is saved, and an edit may have dealt with them. -->
  {#if !editor.isDirty}
    {#if view.problem}<p class="error">{view.problem}</p>{/if}
    {#each view.notes as note, place (place)}<p class="muted note">{note}</p>{/each}
  {/if}
</aside>

<style>
  aside {
    position: sticky;
    top: 0;
    gap: 14px;
    padding: 22px 0;
  }
  img {
    width: 100%;
    aspect-ratio: 1;
    border-radius: 11px;
    background: var(--raised);
    object-fit: contain;
  }
  dl {
    display: flex;
    justify-content: space-between;
  }
  dd {
    font-size: var(--large);
    font-weight: 600;
  }
  .actions {
    flex-wrap: wrap;
  }
  .note {
    padding-left: 10px;
    border-left: 2px solid var(--caution);
    overflow-wrap: anywhere;
  }
  @media (max-width: 900px), (max-height: 760px) {
    aside {
      position: static;
    }
  }
  @media (max-width: 900px) {
    aside {
      border-bottom: 1px solid var(--line);
    }
    img {
      aspect-ratio: auto;
      height: 190px;
      object-fit: cover;
    }
  }
</style>
