<!-- The legend and its level or, for a game, the class to look for. -->
<script lang="ts">
  import { untrack } from "svelte";
  import TextField from "../../components/TextField.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { asTree } from "../../lib/tree";
  import { project } from "../../state/project.svelte";
  import { Attempt } from "./attempt.svelte";
  import FileButton from "./FileButton.svelte";
  import Outcome from "./Outcome.svelte";
  import Pick from "./Pick.svelte";
  import { upload } from "./requests";

  const { isGame }: { isGame: boolean } = $props();
  const attempt = new Attempt();
  const builtIn = ["cropland", "ipcc", "worldcover", "chile"] as const;
  const own = project.classes.length > 1 ? (["project"] as const) : [];
  let options = $state.raw<[string, string][]>(
    [...own, ...builtIn].map((key) => [key, t(`setup.legend.${key}`)]),
  );
  let legend = $state<string | null>(untrack(() => (isGame ? "cropland" : (own[0] ?? "ipcc"))));
  let [level, target] = $state<(number | null)[]>([null, null]);
  let other = $state("");
  let records = $state.raw<Schema["LandClass"][]>([]);
  const classes = $derived(
    asTree(records.map((entry) => ({ ...entry, id: entry.code, parent_id: entry.parent ?? null }))),
  );
  const depth = $derived(Math.max(0, ...classes.map((entry) => entry.depth)) + 1);
  const asked = $derived(classes.filter((entry) => entry.depth < (level ?? depth)));

  export function chosen(): Partial<Schema["Creation"]> {
    if (!isGame) return { legend, level };
    return target === null ? { target: other } : { legend, target };
  }

  async function read(source: string) {
    const found = await data(api.GET("/api/campaigns/legend", { params: { query: { source } } }));
    if (source !== legend) return;
    [records, level, target] = [found, null, source === "cropland" ? 1 : found[0].code];
    attempt.error = "";
  }
  $effect(() => void read(legend!).catch(({ message }) => (attempt.error = message)));

  const send = (files: File[]) =>
    attempt.run(async () => {
      const { file } = await upload(files);
      [options, legend] = [[...options, [file, files[0].name]], file];
    });
</script>

<div class="row wrap end">
  <Pick label={t("setup.legend")} bind:value={legend} {options} />
  <FileButton text={t("setup.legend.file")} accept=".csv,.xlsx,.toml,.qml" onfiles={send} />
</div>
<Outcome of={attempt} />
{#if isGame}
  <div class="pair">
    <Pick
      label={t("setup.target")}
      bind:value={target}
      none={t("setup.target.other")}
      options={classes.map(({ code, name, depth }) => [code, "\u2003".repeat(depth) + name])}
    />
    {#if target === null && records.length}
      <TextField label={t("setup.target.name")} bind:value={other} required maxlength={200} />
    {/if}
  </div>
{:else}
  {#if depth > 1}
    <Pick
      label={t("setup.level")}
      bind:value={level}
      none={t("setup.level.all")}
      options={Array.from({ length: depth - 1 }, (_, n) => [
        n + 1,
        t("setup.level.n", { n: n + 1 }),
      ])}
    />
  {/if}
  <ul class="row wrap muted" aria-label={t("setup.classes")}>
    {#each asked.slice(0, 24) as { code, name, colour } (code)}
      <li class="row"><span class="swatch" style:background={colour}></span>{name}</li>
    {/each}
    {#if asked.length > 24}<li>{t("setup.more", { count: asked.length - 24 })}</li>{/if}
  </ul>
{/if}

<style>
  ul {
    gap: 4px 14px;
  }
  li {
    gap: 5px;
  }
</style>
