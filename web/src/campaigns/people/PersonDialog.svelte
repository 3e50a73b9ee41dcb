<!-- What an organiser can do about one person. -->
<script lang="ts">
  import Choices from "../../components/Choices.svelte";
  import Modal from "../../components/Modal.svelte";
  import TextField from "../../components/TextField.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import { roleChoices, type Directory } from "./directory.svelte";
  import { save as saveFile } from "./saving";

  interface Props {
    listed: Schema["Listed"];
    directory: Directory;
    hand: (handout: Schema["Handout"]) => void;
    close: () => void;
  }
  const { listed, directory, hand, close }: Props = $props();
  const { person, is_owner, campaigns } = $derived(listed);
  const params = $derived({ path: { person_id: person.id } });
  const isReal = $derived(!person.simulated && !person.anonymised);
  const isSelf = $derived(person.id === me.person.id);
  const mayJoin = $derived(
    isReal && person.role !== "organiser" && !campaigns.includes(directory.campaign),
  );
  let name = $derived(person.name);
  let role = $derived(person.role);
  let joins = $state(false);
  let asking = $state<"reset" | "anonymise">();
  let error = $state("");

  async function save() {
    if (name !== person.name) {
      const renamed = await data(
        api.PUT("/api/people/{person_id}/name", { params, body: { name } }),
      );
      if (isSelf) me.person = renamed;
    }
    if (joins) {
      const path = { ...params.path, campaign_id: directory.campaign };
      await api.PUT("/api/people/{person_id}/campaigns/{campaign_id}", { params: { path } });
    }
    if (role !== person.role)
      await api.PUT("/api/people/{person_id}/role", { params, body: { role } });
    await directory.load();
  }

  async function confirm() {
    if (asking === "reset") hand(await data(api.POST("/api/people/{person_id}/reset", { params })));
    else await api.POST("/api/people/{person_id}/anonymise", { params });
    await directory.load();
  }

  async function download() {
    const reply = api.GET("/api/people/{person_id}/data", { params, parseAs: "blob" });
    saveFile(`person-${person.id}.json`, await data(reply));
  }
</script>

{#if asking}
  <Modal title={t(`people.${asking}`)} verb={t(`people.${asking}`)} submit={confirm} {close}>
    <p>{t(`people.${asking}.text`, { name: person.name })}</p>
  </Modal>
{:else}
  <Modal title={person.name} verb={isReal ? t("account.save") : undefined} submit={save} {close}>
    {#if isReal}
      <TextField label={t("account.nickname")} bind:value={name} maxlength={60} required />
      {#if is_owner || isSelf}
        <p class="muted">{t(is_owner ? "people.owner" : "people.self")}</p>
      {:else}
        <Choices label={t("people.role")} bind:value={role} options={roleChoices()} />
      {/if}
    {/if}
    {#if mayJoin}
      <label class="row"><input type="checkbox" bind:checked={joins} />{t("people.enrol")}</label>
    {/if}
    <div class="row actions">
      {#if isReal && !isSelf}
        <button type="button" onclick={() => (asking = "reset")}>{t("people.reset")}</button>
      {/if}
      <button type="button" onclick={() => download().catch(({ message }) => (error = message))}>
        {t("people.export")}
      </button>
      {#if isReal && !is_owner && !isSelf}
        <button type="button" onclick={() => (asking = "anonymise")}>
          {t("people.anonymise")}
        </button>
      {/if}
    </div>
    {#if error}<p class="error" role="alert">{error}</p>{/if}
  </Modal>
{/if}

<style>
  .actions {
    flex-wrap: wrap;
  }
</style>
