<!-- Changing one's own background or password, or anonymising one's account. -->
<script lang="ts">
  import Modal from "../../components/Modal.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import { notices } from "../../state/notices.svelte";
  import BackgroundFields from "./BackgroundFields.svelte";
  import PasswordField from "./PasswordField.svelte";

  const { kind, close }: { kind: keyof typeof submits; close: () => void } = $props();
  let background = $state<Schema["Background"]>({
    education: null,
    experience: null,
    ...me.person.facts,
  });
  let password = $state("");
  let next = $state("");

  const submits = {
    async background() {
      me.person = await data(api.PUT("/api/account/background", { body: background }));
    },
    async change() {
      await api.PUT("/api/account/password", { body: { password, new: next } });
      notices.say(t("account.changed"));
    },
    async leave() {
      await api.POST("/api/account/anonymise", { body: { password } });
      location.replace("/");
    },
  };
</script>

<Modal
  title={t(`account.${kind}`)}
  verb={t(kind === "leave" ? "account.leave.verb" : "account.save")}
  submit={submits[kind]}
  {close}
>
  {#if kind === "background"}
    <BackgroundFields bind:value={background} />
  {:else}
    {#if kind === "leave"}<p>{t("account.leave.text")}</p>{/if}
    <PasswordField label={t("account.present")} bind:value={password} data-first />
    {#if kind === "change"}<PasswordField label={t("account.new")} isNew bind:value={next} />{/if}
  {/if}
</Modal>
