<script lang="ts">
  import { t } from "../../lib/messages";

  const { src, size }: { src: string; size: string } = $props();
</script>

<img {src} alt={t("people.qr")} style:width={size} />

<style>
  img {
    flex: none;
    align-self: center;
    max-width: 100%;
    aspect-ratio: 1;
    border-radius: 3%;
  }
</style>
