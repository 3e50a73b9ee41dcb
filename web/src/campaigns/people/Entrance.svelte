<!-- Logging in, joining by an invitation, and setting a password by a one-time link. -->
<script lang="ts">
  import LockOpen from "@lucide/svelte/icons/lock-open";
  import TextField from "../../components/TextField.svelte";
  import { t } from "../../lib/messages";
  import { me } from "../../state/me.svelte";
  import BackgroundFields from "./BackgroundFields.svelte";
  import { Entering } from "./entering.svelte";
  import Languages from "./Languages.svelte";
  import PasswordField from "./PasswordField.svelte";

  const { expired, done }: { expired: boolean; done: () => void } = $props();
  const way = new Entering(() => done());
  const { screen, welcome } = $derived(way);
  const asks = $derived(["log-in", "join", "reset"].includes(screen));
  const isHere = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);

  function cover(dialog: HTMLDialogElement) {
    dialog.showModal();
  }
  function focusFirst(form: HTMLFormElement) {
    form.querySelector<HTMLElement>("input:not([readonly]), .primary")?.focus();
  }
  function swap() {
    [way.screen, way.error, way.password] = [screen === "join" ? "log-in" : "join", "", ""];
  }
</script>

<!-- A dialog, so that what it covers is out of reach. Escape must not uncover that. -->
<dialog
  {@attach cover}
  aria-label="Landloom"
  onclose={({ currentTarget }) => currentTarget.isConnected && cover(currentTarget)}
  onkeydown={(event) => event.stopPropagation()}
>
  {#if screen !== "waiting"}
    <main class="stack">
      <p class="row brand"><img src="/logo.svg" alt="" width="26" height="26" />Landloom</p>
      {#key screen}
        <form
          class="stack"
          {@attach focusFirst}
          onsubmit={(event) => (event.preventDefault(), way.submit())}
        >
          <header class="stack">
            <h1>{welcome?.campaign ?? t(`account.${screen}.title`)}</h1>
            {#if screen === "join"}
              <p>{t(`account.invited.${welcome!.role}`)}</p>
            {:else if screen === "log-in" && (expired || welcome)}
              <p>{t(welcome ? "account.log-in.join" : "account.expired")}</p>
            {/if}
          </header>
          {#if asks}
            <div class="field">
              <TextField
                label={t("account.nickname")}
                bind:value={way.name}
                autocomplete="username"
                autocapitalize="none"
                maxlength={60}
                readonly={screen === "reset"}
                required
              />
              {#if screen === "join" || screen === "reset"}<p class="muted">
                  {t(`account.${screen}.hint`)}
                </p>{/if}
            </div>
            <PasswordField
              label={t("account.password")}
              isNew={screen !== "log-in"}
              bind:value={way.password}
            />
            {#if me.inClear}<p class="row muted"><LockOpen size={15} />{t("account.clear")}</p>{/if}
          {/if}
          {#if screen === "join"}<BackgroundFields bind:value={way.background} />{/if}
          {#if way.error}<p class="error" role="alert">{way.error}</p>{/if}
          <button class="primary large" aria-busy={way.busy}>{t(`account.${screen}`)}</button>
          {#if welcome}
            <button type="button" class="quiet" onclick={swap}>
              {t(screen === "join" ? "account.have" : "account.have-not")}
            </button>
          {:else if screen === "log-in"}
            <p class="muted">{t("account.help")}</p>
            {#if isHere}<p class="muted">{t("account.owner")}</p>{/if}
          {/if}
        </form>
      {/key}
      <Languages />
    </main>
  {/if}
</dialog>

<style>
  dialog[open] {
    display: flex;
    width: 100%;
    max-width: none;
    height: 100%;
    max-height: none;
    padding: 16px;
    border: 0;
    outline: 0;
    background: var(--canvas);
    color: inherit;
    font-size: 14px;
  }
  main {
    gap: 16px;
    width: min(400px, 100%);
    margin: auto;
  }
  .brand {
    justify-content: center;
    font-size: var(--large);
    font-weight: 600;
  }
  form {
    gap: 13px;
    padding: 22px;
    border: 1px solid var(--line);
    border-radius: 16px;
    background: var(--panel);
  }
  header {
    gap: 2px;
    overflow-wrap: anywhere;
  }
  h1 {
    font-size: var(--title);
    line-height: 1.25;
  }
  header p {
    color: var(--muted);
  }
  main form :global(:is(input, select)) {
    min-height: 40px;
    padding-left: 11px;
  }
  form :global(input[readonly]) {
    background: none;
  }
  @media (max-width: 520px) {
    form {
      padding: 18px 16px;
    }
  }
</style>
