<script lang="ts">
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";

  let { value = $bindable() }: { value: Schema["Background"] } = $props();
  const EDUCATION = ["school", "undergraduate", "graduate", "postgraduate"] as const;
  const EXPERIENCE = ["none", "some", "professional"] as const;
</script>

<label class="field">
  {t("account.education")}
  <select bind:value={value.education}>
    <option value={null}>{t("account.unsaid")}</option>
    {#each EDUCATION as own (own)}<option value={own}>
        {t(`account.education.${own}`)}
      </option>{/each}
  </select>
</label>
<label class="field">
  {t("account.experience")}
  <select bind:value={value.experience}>
    <option value={null}>{t("account.unsaid")}</option>
    {#each EXPERIENCE as own (own)}
      <option value={own}>{t(`account.experience.${own}`)}</option>
    {/each}
  </select>
</label>
<p class="muted">{t("account.background.hint")}</p>
