<!-- How imagery becomes patches. -->
<script lang="ts">
  import NumberField from "../components/NumberField.svelte";
  import TextField from "../components/TextField.svelte";
  import { t } from "../lib/messages";

  interface Props {
    size: number | null;
    encoder: string;
    dataset: string;
    hint: string;
  }
  let { size = $bindable(), encoder = $bindable(), dataset = $bindable(), hint }: Props = $props();
  const ENCODERS = ["resnet", "filters", "autoencoder", "mean"] as const;
</script>

<NumberField
  label={t("add.size")}
  {hint}
  bind:value={size}
  min="1"
  max="2048"
  placeholder="64"
  required={false}
/>
<label class="field">
  {t("add.encoder")}
  <select bind:value={encoder}>
    <option value="">{t("automatic")}</option>
    {#each ENCODERS as value (value)}<option {value}>{t(`encoder.${value}`)}</option>{/each}
  </select>
</label>
<TextField label={t("add.dataset")} bind:value={dataset} placeholder={t("optional")} />
