<script lang="ts">
  import { untrack } from "svelte";
  import Dialog from "../components/Dialog.svelte";
  import { api } from "../lib/api";
  import { t } from "../lib/messages";
  import { project, type Class } from "../state/project.svelte";

  let { entry }: { entry?: Class } = $props();
  const old = untrack(() => entry);
  const params = { path: { class_id: old?.id ?? 0 } };
  const body = $state({
    name: old?.name ?? "",
    code: old?.code ?? null,
    colour: old?.colour ?? "",
    parent_id: old?.parent_id ?? null,
    description: old?.description ?? "",
  });

  async function submit() {
    await (old
      ? api.PUT("/api/classes/{class_id}", { params, body })
      : api.POST("/api/classes", { body }));
    await project.load();
  }

  async function remove() {
    await api.DELETE("/api/classes/{class_id}", { params });
    await project.load();
  }
</script>

<Dialog
  title={old ? t("class.edit", { name: old.name }) : t("action.class")}
  verb={t(old ? "save" : "add")}
  {submit}
>
  <label class="field">
    {t("name")}<input bind:value={body.name} required maxlength="200" data-first />
  </label>
  <div class="row">
    <label class="field">
      {t("class.code")}<input type="number" bind:value={body.code} placeholder={t("automatic")} />
    </label>
    <label class="field">
      {t("class.colour")}
      <span class="row">
        <input class="grow" bind:value={body.colour} placeholder={t("automatic")} />
        <input
          type="color"
          aria-label={t("class.pickColour")}
          value={/^#[\da-f]{6}$/i.test(body.colour) ? body.colour : "#555d68"}
          oninput={({ currentTarget }) => (body.colour = currentTarget.value)}
        />
      </span>
    </label>
  </div>
  <label class="field">
    {t("class.parent")}
    <select bind:value={body.parent_id}>
      <option value={null}>{t("class.noParent")}</option>
      {#each project.classes.filter(({ id }) => id !== old?.id) as { id, name } (id)}<option
          value={id}
        >
          {name}
        </option>{/each}
    </select>
  </label>
  <label class="field">
    {t("class.description")}<textarea
      rows="2"
      bind:value={body.description}
      placeholder={t("optional")}></textarea>
  </label>
  {#snippet extra(attempt)}
    {#if old}<button type="button" class="error" onclick={() => attempt(remove)}>
        {t("remove")}
      </button>{/if}
  {/snippet}
</Dialog>
