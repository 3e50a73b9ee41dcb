<!-- The gallery: pictures that are uploaded, and places in the imagery. -->
<script lang="ts">
  import MapPin from "@lucide/svelte/icons/map-pin";
  import X from "@lucide/svelte/icons/x";
  import IconButton from "../../components/IconButton.svelte";
  import TextField from "../../components/TextField.svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { Attempt } from "./attempt.svelte";
  import type { Editor } from "./editor.svelte";
  import FileButton from "./FileButton.svelte";
  import Outcome from "./Outcome.svelte";
  import Pick from "./Pick.svelte";
  import { PICTURES, upload } from "./requests";
  import Section from "./Section.svelte";

  type Example = Schema["Example"];
  const { editor, briefing }: { editor: Editor; briefing: Schema["Briefing"] } = $props();
  const { examples } = $derived(editor.plan.materials);
  const options = $derived(briefing.legend.map(({ code, name }) => [code, name] as const));
  const attempt = new Attempt();
  const AXES = ["lon", "lat"] as const;

  function add(picture: string | null) {
    const code =
      examples.at(-1)?.code ?? briefing.legend.at(briefing.kind === "game" ? -1 : 0)!.code;
    examples.push({ code, caption: "", picture, lon: null, lat: null });
  }

  const send = (files: File[]) =>
    attempt.run(async () => {
      for (const file of files) {
        const { file: name } = await upload([file]);
        editor.previews[name] = URL.createObjectURL(file);
        add(name);
      }
    });

  function pictureOf({ picture, lon, lat }: Example): string | undefined {
    const saved = editor.view.plan.materials.examples.findIndex(
      (own) => own.picture === picture && own.lon === lon && own.lat === lat,
    );
    if (saved < 0) return editor.previews[picture ?? ""];
    return `/api/campaigns/${briefing.id}/examples/${saved}.jpg?v=${briefing.revision}`;
  }
</script>

<Section title={t("setup.examples")} hint={t("setup.examples.hint")}>
  {#each examples as example, place (example)}
    {const src = $derived(pictureOf(example))}
    <div class="row box" role="group" aria-label={t("setup.example", { n: place + 1 })}>
      {#if src}<img alt="" {src} loading="lazy" />{/if}
      <div class="pair grow">
        <Pick label={t("setup.example.class")} bind:value={example.code} {options} />
        <TextField label={t("setup.example.caption")} bind:value={example.caption} />
        {#each example.picture ? [] : AXES as axis (axis)}
          <label class="field">
            {t(`setup.example.${axis}`)}
            <input type="number" step="any" required bind:value={example[axis]} />
          </label>
        {/each}
      </div>
      <IconButton icon={X} title={t("remove")} onclick={() => examples.splice(place, 1)} />
    </div>
  {/each}
  <div class="row wrap">
    <FileButton text={t("setup.example.pictures")} accept={PICTURES} multiple onfiles={send} />
    {#if editor.plan.materials.imagery !== null}
      <button type="button" onclick={() => add(null)}>
        <MapPin size={15} />{t("setup.example.place")}
      </button>
    {/if}
  </div>
  <Outcome of={attempt} />
</Section>

<style>
  img {
    flex: none;
    width: 72px;
    height: 72px;
    border-radius: var(--radius);
    object-fit: cover;
  }
</style>
