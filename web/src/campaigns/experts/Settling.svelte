<!-- Proposing a ruling, confirming another expert's, or as an organiser deciding alone. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { api, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import { rowsOf } from "../desk/legend";
  import { CASE, type Acting } from "./acting";
  import ClassNames from "./ClassNames.svelte";

  const { briefing, found, path, act }: Acting = $props();
  const isOrganiser = me.person?.role === "organiser";
  const isDisputed = $derived(found.stage === "disputed");
  const leaves = $derived(rowsOf(briefing.legend).filter(({ leaf }) => leaf));
  const proposal = $derived(found.opinions.find((own) => own.kind === "proposal" && own.stands));

  function start(): Required<Schema["Ruling"]> {
    const own = found.opinions.findLast(({ yours, choices }) => yours && choices);
    const { choices } = own ?? found.opinions[0];
    return { choices: choices!.map((c) => (c === "maybe" ? "cannot-tell" : c)), note: found.note };
  }
  const body = $state(untrack(start));
  let alone = $state(false);

  function onsubmit(event: Event) {
    event.preventDefault();
    const request = { params: { path }, body };
    act(alone ? api.PUT(`${CASE}/ruling`, request) : api.POST(`${CASE}/proposals`, request));
  }

  function confirm(proposal_id: number) {
    const params = { path: { ...path, proposal_id } };
    act(api.POST(`${CASE}/proposals/{proposal_id}`, { params }));
  }
</script>

<div aria-live="polite" class={{ unseen: !proposal }}>
  {#if proposal}
    <section class="stack proposal" aria-label={t("review.proposal")}>
      <h3>{t(proposal.yours ? "review.yours" : "review.theirs", { name: proposal.person })}</h3>
      <ClassNames {briefing} choices={proposal.choices!} ruled />
      {#if proposal.comment}<q>{proposal.comment}</q>{/if}
      {#if proposal.yours}
        <p class="muted">{t("review.unconfirmed")}</p>
      {:else}
        <!-- A new proposal gets a new button, so that no key meant for the old one confirms it. -->
        {#key proposal.id}
          <button class="primary" onclick={() => confirm(proposal.id)}>
            {t("review.confirm")}
          </button>
        {/key}
      {/if}
    </section>
  {/if}
</div>

{#if isDisputed || isOrganiser}
  <form class="stack" aria-label={t("review.ruling")} {onsubmit}>
    {#each body.choices.keys() as place (place)}
      <label class="field">
        {briefing.seasons[place] ?? t(proposal ? "review.other" : "review.ruling")}
        <select bind:value={body.choices[place]}>
          {#each leaves as { code, path } (code)}
            <option value={code}>{path.join(" › ")}</option>
          {/each}
          <option value="cannot-tell">{t("feedback.unclassifiable")}</option>
        </select>
      </label>
    {/each}
    <label class="field">
      {t("review.note")}
      <textarea rows="2" maxlength="2000" bind:value={body.note}></textarea>
    </label>
    {#if isOrganiser}
      <label class="row"><input type="checkbox" bind:checked={alone} />{t("review.alone")}</label>
    {/if}
    <button
      class={{ primary: alone || (isDisputed && !proposal) }}
      disabled={!alone && !isDisputed}
    >
      {t(alone || !isDisputed ? "review.settleAlone" : "review.propose")}
    </button>
  </form>
{/if}

<style>
  .proposal {
    gap: 6px;
    padding: 10px;
    border: 1px solid var(--accent);
    border-radius: var(--radius);
  }
  q {
    white-space: pre-line;
  }
  select {
    width: 100%;
  }
  textarea {
    resize: vertical;
  }
</style>
