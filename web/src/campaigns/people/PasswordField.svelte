<!-- A password that can be shown, so that a new one need not be typed twice. -->
<script lang="ts">
  import Eye from "@lucide/svelte/icons/eye";
  import type { HTMLInputAttributes } from "svelte/elements";
  import IconButton from "../../components/IconButton.svelte";
  import { t } from "../../lib/messages";

  interface Props extends HTMLInputAttributes {
    label: string;
    value: string;
    isNew?: boolean;
  }
  let { label, value = $bindable(), isNew = false, ...rest }: Props = $props();
  let shown = $state(false);
  const id = $props.id();
</script>

<div class="field">
  <label for={id}>{label}</label>
  <div class="row">
    <input
      {id}
      class="grow"
      type={shown ? "text" : "password"}
      autocomplete={isNew ? "new-password" : "current-password"}
      autocapitalize="none"
      spellcheck="false"
      required
      maxlength="200"
      aria-describedby={isNew ? `${id}-hint` : undefined}
      bind:value
      {...rest}
    />
    <IconButton
      icon={Eye}
      title={t("account.reveal")}
      aria-pressed={shown}
      onclick={() => (shown = !shown)}
    />
  </div>
  {#if isNew}<p id="{id}-hint" class="muted">{t("account.password.hint")}</p>{/if}
</div>

<style>
  .row {
    position: relative;
  }
  .row input.grow {
    padding-right: 44px;
  }
  .row :global(button) {
    position: absolute;
    inset: 3px 3px 3px auto;
    min-height: 0;
  }
</style>
