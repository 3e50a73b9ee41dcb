<!-- The caller's own corner: language, account and log-out. -->
<script lang="ts">
  import CircleUser from "@lucide/svelte/icons/circle-user-round";
  import Download from "@lucide/svelte/icons/download";
  import GraduationCap from "@lucide/svelte/icons/graduation-cap";
  import KeyRound from "@lucide/svelte/icons/key-round";
  import LogOut from "@lucide/svelte/icons/log-out";
  import UserX from "@lucide/svelte/icons/user-round-x";
  import Popover from "../../components/Popover.svelte";
  import { api, data } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import { notices } from "../../state/notices.svelte";
  import AccountDialog from "./AccountDialog.svelte";
  import Languages from "./Languages.svelte";
  import { save } from "./saving";

  let open = $state<"background" | "change" | "leave">();
  let corner: HTMLElement;

  function show(dialog: typeof open) {
    corner.querySelector<HTMLElement>("[popover]")!.hidePopover();
    corner.querySelector("button")!.focus();
    open = dialog;
  }
  async function download() {
    save("my-data.json", await data(api.GET("/api/account/data", { parseAs: "blob" })));
  }
  async function logOut() {
    await api.POST("/api/account/log-out");
    location.replace("/");
  }
  /** Keys that are pressed in here must not answer a task. */
  function onkeydown(event: KeyboardEvent) {
    if (open || corner.querySelector(":popover-open")) event.stopPropagation();
  }
</script>

<div bind:this={corner} class="corner" role="presentation" {onkeydown}>
  <Popover icon={CircleUser} title={t("account.menu")}>
    <div>
      <h2>{me.person.name}</h2>
      <p class="muted">{t(`account.role.${me.person.role}`)}</p>
    </div>
    <div class="stack items">
      {#if !me.byKey}
        <button onclick={() => show("background")}>
          <GraduationCap size={16} />{t("account.background")}
        </button>
        <button onclick={() => show("change")}><KeyRound size={16} />{t("account.change")}</button>
      {/if}
      <button onclick={() => download().catch(notices.fail)}>
        <Download size={16} />{t("account.download")}
      </button>
      {#if !me.byKey}
        <button onclick={() => show("leave")}><UserX size={16} />{t("account.leave")}</button>
      {/if}
      <button onclick={() => logOut().catch(notices.fail)}>
        <LogOut size={16} />{t("account.log-out")}
      </button>
    </div>
    <Languages />
  </Popover>
  {#if open}<AccountDialog kind={open} close={() => (open = undefined)} />{/if}
</div>

<style>
  .corner {
    display: flex;
    flex: none;
  }
  h2 {
    overflow-wrap: anywhere;
  }
  .items {
    gap: 0;
    margin: 0 -6px;
    padding: 6px 0;
    border-block: 1px solid var(--line);
  }
  .items button {
    gap: 10px;
    justify-content: start;
    padding: 0 6px;
  }
  .items button:not(:hover) {
    background: none;
  }
</style>
