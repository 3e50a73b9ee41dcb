<script lang="ts">
  import Choices from "../../components/Choices.svelte";
  import Modal from "../../components/Modal.svelte";
  import NumberField from "../../components/NumberField.svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { roleChoices, type Role } from "./directory.svelte";

  interface Props {
    invite: (wish: Schema["NewInvitation"]) => Promise<unknown>;
    close: () => void;
  }
  const { invite, close }: Props = $props();
  let role = $state<Role>("expert");
  let days = $derived(role === "volunteer" ? 30 : 7);
  let places = $derived(role === "volunteer" ? 3000 : 1);
</script>

<Modal
  title={t("people.invite.new")}
  verb={t("people.invite.make")}
  submit={() => invite({ role, days, places })}
  {close}
>
  <Choices label={t("people.role")} bind:value={role} options={roleChoices()} />
  <NumberField label={t("people.places")} bind:value={places} min="1" max="10000" />
  <NumberField label={t("people.days")} bind:value={days} min="1" max="365" />
</Modal>
