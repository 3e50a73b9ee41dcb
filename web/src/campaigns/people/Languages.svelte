<script lang="ts">
  import { chooseLanguage, LANGUAGES, LOCALE, t, type Language } from "../../lib/messages";
</script>

<div class="stack">
  <div class="row tight" role="group" aria-label={t("account.language")}>
    {#each Object.entries(LANGUAGES) as [code, name] (code)}
      <button
        type="button"
        class="quiet"
        lang={code}
        aria-pressed={code === LOCALE}
        onclick={() => code === LOCALE || chooseLanguage(code as Language)}
      >
        {name}
      </button>
    {/each}
  </div>
  <p class="muted">{t("account.translated")}</p>
</div>

<style>
  .stack {
    gap: 4px;
    text-align: center;
  }
  button {
    flex: 1;
  }
</style>
