<!-- Places or photographs, uploaded or at a path, and what was found in them. -->
<script lang="ts">
  import PathField from "../../components/PathField.svelte";
  import TextField from "../../components/TextField.svelte";
  import { api, data, unquoted, type Schema } from "../../lib/api";
  import { t, type Message } from "../../lib/messages";
  import { Attempt } from "./attempt.svelte";
  import FileButton from "./FileButton.svelte";
  import Outcome from "./Outcome.svelte";
  import { dropped, PICTURES, PLACES, upload } from "./requests";

  type Found = { form: Schema["TasksForm"]; facts: Schema["Inspection"]; files: File[] };
  let { found = $bindable() }: { found?: Found } = $props();
  const attempt = new Attempt();
  const reading = $state({ id: "", layer: "", crs: "" });
  let [path, file, share, over] = $state(["", "", 1, false]);
  let [files, left] = $state.raw<[File[], string[]]>([[], []]);

  async function inspect() {
    found = undefined;
    const form = { file, ...reading };
    const facts = await data(api.POST("/api/campaigns/inspections", { body: form }));
    found = { form, facts, files };
  }

  function begin(chosen: File[]) {
    [found, file, files, left] = [undefined, "", chosen, []];
    Object.assign(reading, { id: "", layer: "", crs: "" });
  }

  const send = (given: File[] | Promise<File[]>) =>
    attempt.run(async () => {
      const chosen = await given;
      if (!chosen.length) return;
      begin(chosen);
      [path, share] = ["", 0];
      ({ file, notes: left } = await upload(chosen, (now) => (share = now)).finally(
        () => (share = 1),
      ));
      await inspect();
    });

  const readPath = () =>
    attempt.run(async () => {
      begin([]);
      if ((file = unquoted(path))) await inspect();
    });

  /** Enter reads, and does not submit the form that this is part of. */
  const onEnter = (act: () => void) => (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    act();
  };
</script>

<div
  class={["stack drop", { over }]}
  role="presentation"
  ondragover={(event) => (event.preventDefault(), (over = true))}
  ondragleave={() => (over = false)}
  ondrop={(event) => (event.preventDefault(), (over = false), send(dropped(event.dataTransfer!)))}
>
  <div class="row wrap">
    <FileButton
      text={t("setup.file.choose")}
      accept="{PLACES},{PICTURES}"
      multiple
      onfiles={send}
    />
    <FileButton text={t("setup.file.folder")} folder onfiles={send} />
    <span class="muted wide-only">{t("setup.file.drop")}</span>
  </div>
  <p class="muted">{t("setup.file.formats")}</p>
  <div class="row end" role="presentation" onkeydown={onEnter(readPath)}>
    <PathField label={t("setup.file.path")} bind:value={path} />
    <button type="button" disabled={!path.trim()} onclick={readPath}>{t("setup.file.read")}</button>
  </div>
</div>
{#if attempt.busy && share < 1}
  <progress value={share} aria-label={t("setup.file.sending")}></progress>
{:else if attempt.busy}
  <progress aria-label={t("loading")}></progress>
{/if}
<Outcome of={attempt} />
<div role="status">
  {#if found}
    {const { kind, count, name, notes } = $derived(found.facts)}
    <p class="found">{t(`setup.found.${kind}` as Message, { count, name })}</p>
    {#each [...left, ...notes] as note (note)}<p class="muted">{note}</p>{/each}
  {/if}
</div>
{#if file && !found?.facts.pictures}
  <details open={Boolean(attempt.error)}>
    <summary class="muted">{t("setup.file.options")}</summary>
    <div class="row wrap end" role="presentation" onkeydown={onEnter(() => attempt.run(inspect))}>
      <TextField label={t("setup.file.id")} bind:value={reading.id} placeholder={found?.facts.id} />
      <TextField label={t("setup.file.layer")} bind:value={reading.layer} />
      <TextField label={t("setup.file.crs")} bind:value={reading.crs} placeholder="EPSG:…" />
      <button type="button" onclick={() => attempt.run(inspect)}>{t("setup.file.again")}</button>
    </div>
  </details>
{/if}

<style>
  .drop {
    padding: 14px;
    border: 1px dashed #3a414b;
    border-radius: 11px;
  }
  .over {
    border-color: var(--accent);
  }
  .found {
    color: var(--accent);
    overflow-wrap: anywhere;
  }
  [role="status"]:not(:has(p)) {
    position: absolute;
  }
</style>
