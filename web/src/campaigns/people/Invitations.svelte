<!-- The ways to bring people in: links with their QR codes, and a class list. -->
<script lang="ts">
  import FileUp from "@lucide/svelte/icons/file-up";
  import Link from "@lucide/svelte/icons/link";
  import Maximize from "@lucide/svelte/icons/maximize";
  import Plus from "@lucide/svelte/icons/plus";
  import Modal from "../../components/Modal.svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { notices } from "../../state/notices.svelte";
  import type { Directory } from "./directory.svelte";
  import InviteDialog from "./InviteDialog.svelte";
  import LinkField from "./LinkField.svelte";
  import { day } from "./links";
  import Projection from "./Projection.svelte";
  import Qr from "./Qr.svelte";

  interface Props {
    briefing: Schema["Briefing"];
    directory: Directory;
    hand: (handout: Schema["Handout"]) => void;
  }
  const { briefing, directory, hand }: Props = $props();
  const { invitations, main } = $derived(directory);
  let inviting = $state(false);
  let projecting = $state(false);
  let revoking = $state<number>();
  let refused = $state("");
  let picker = $state<HTMLInputElement>();

  async function addRoster() {
    const [file] = picker!.files!;
    [picker!.value, refused] = ["", ""];
    if (file) await directory.addRoster(file).then(hand, (error) => (refused = error.message));
  }
</script>

{#snippet terms({ id, role, used, places, expires, campaign_id }: Schema["Invitation"])}
  <div class="row">
    <p class="grow">
      {t(`people.link.${role}`)}{campaign_id ? "" : t("people.link.bare")}<br />
      <span class="muted">{t("people.terms", { used, places, day: day(expires) })}</span>
    </p>
    <button class="quiet" onclick={() => (revoking = id)}>{t("people.revoke")}</button>
  </div>
{/snippet}

<section class="stack card" aria-label={t("people.invite")}>
  <h2>{t("people.invite")}</h2>
  {#if main?.link}
    <Qr src={main.link.qr} size="240px" />
    <LinkField url={main.link.url} />
    <button onclick={() => (projecting = true)}><Maximize size={15} />{t("people.project")}</button>
    {@render terms(main.invitation)}
  {:else if briefing.state === "closed"}
    <p class="muted">{t("people.closed")}</p>
  {:else}
    <p>{t("people.invite.text")}</p>
    <button class="primary" onclick={() => directory.invite({}).catch(notices.fail)}>
      <Link size={15} />{t("people.invite.volunteers")}
    </button>
  {/if}
  {#if directory.view?.is_local}<p class="note">{t("people.local")}</p>{/if}
  {#if briefing.state === "draft"}<p class="muted">{t("people.draft")}</p>{/if}
</section>

<section class="stack card" aria-label={t("people.others")}>
  <div class="row">
    <h2 class="grow">{t("people.others")}</h2>
    <button onclick={() => (inviting = true)}><Plus size={15} />{t("people.invite.new")}</button>
  </div>
  {#each invitations.filter((own) => own.invitation.id !== main?.invitation.id) as { invitation, link } (invitation.id)}
    <div class="stack other">
      {@render terms(invitation)}
      {#if link}<LinkField url={link.url} />{/if}
      {#if invitation.role !== "volunteer"}
        <p class="muted">{t(link ? "people.once" : "people.told")}</p>
      {/if}
    </div>
  {:else}
    <p class="muted">{t("people.others.text")}</p>
  {/each}
</section>

<section class="stack card" aria-label={t("people.roster")}>
  <div class="row">
    <h2 class="grow">{t("people.roster")}</h2>
    <button onclick={() => picker!.click()}><FileUp size={15} />{t("people.roster.pick")}</button>
  </div>
  <input
    bind:this={picker}
    type="file"
    accept=".csv,.tsv,.txt,.xlsx,.xls,.ods"
    hidden
    onchange={addRoster}
  />
  <p class="muted">{t("people.roster.text")}</p>
  {#if refused}<p class="error" role="alert">{refused}</p>{/if}
</section>

{#if inviting}
  <InviteDialog invite={(wish) => directory.invite(wish)} close={() => (inviting = false)} />
{:else if revoking}
  <Modal
    title={t("people.revoke.title")}
    verb={t("people.revoke")}
    submit={() => directory.revoke(revoking!)}
    close={() => (revoking = undefined)}
  >
    <p>{t("people.revoke.text")}</p>
  </Modal>
{:else if projecting && main?.link}
  <Projection
    title={briefing.name}
    link={main.link}
    joined={main.invitation.used}
    close={() => (projecting = false)}
  />
{/if}

<style>
  .card {
    padding: 14px 16px 16px;
    border: 1px solid var(--line);
    border-radius: 11px;
    background: var(--panel);
  }
  .other {
    gap: 6px;
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }
  .note {
    padding: 8px 10px;
    border-radius: var(--radius);
    background: #efc94c1a;
    color: #efc94c;
    font-size: var(--small);
  }
</style>
