<!-- Other hosts' tiles, each with its terms. -->
<script lang="ts">
  import { t } from "../../lib/messages";
  import { HOSTS, layerOf, type Layer } from "./plans";
  import Tick from "./Tick.svelte";

  let { layers = $bindable() }: { layers: Layer[] } = $props();
</script>

{#each HOSTS as { key, terms, ...layer } (key)}
  <div class="row">
    <div class="grow">
      <Tick
        label={layer.name}
        hint={t(`setup.host.${key}`)}
        bind:checked={
          () => layers.some(({ url }) => url === layer.url),
          (on) =>
            (layers = on
              ? [...layers, layerOf({ kind: "xyz", ...layer })]
              : layers.filter(({ url }) => url !== layer.url))
        }
      />
    </div>
    <a href={terms} target="_blank" rel="noopener" aria-label={t("setup.host.of", layer)}>
      {t("setup.host.terms")}
    </a>
  </div>
{/each}
