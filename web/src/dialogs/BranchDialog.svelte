<script lang="ts">
  import { untrack } from "svelte";
  import Dialog from "../components/Dialog.svelte";
  import { api, data } from "../lib/api";
  import { number, t } from "../lib/messages";
  import { tally, type Pick } from "../lib/selection";
  import { app } from "../state/app.svelte";
  import type { Explorer } from "../state/explorer.svelte";
  import { project } from "../state/project.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  let classes = $state<number[]>([]);
  let name = $state(untrack(freeName));
  const pick: Pick = $derived(explorer.pick ?? { kind: "classes", classes: [...classes] });
  const count = $derived(tally(explorer.marks(pick))[1]);

  function freeName(place = 1): string {
    const name = t("branch.name", { number: place });
    return explorer.dataset.branches.some((other) => other.name === name)
      ? freeName(place + 1)
      : name;
  }

  async function submit() {
    await explorer.labels.settled();
    const body = { name, selection: explorer.describe(pick, true) };
    await app.open({
      branch: await data(
        api.POST("/api/branches/{branch_id}/branches", { params: explorer.params, body }),
      ),
    });
  }
</script>

<Dialog title={t("branch.title")} verb={t("branch.make", { count })} disabled={!count} {submit}>
  <p class="muted">{t("branch.intro")}</p>
  <label class="field">
    {t("name")}<input
      bind:value={name}
      required
      maxlength="200"
      data-first
      onfocus={({ currentTarget }) => currentTarget.select()}
    />
  </label>
  {#if !explorer.pick}
    <p>{t("branch.classes")}</p>
    {#each [...project.classes.map(({ id }) => id), 0].filter((id) => explorer.counts[id]) as id (id)}
      <label class="row">
        <input type="checkbox" bind:group={classes} value={id} />
        <span class="swatch" style:background={project.classColour(id)}></span>
        <span class="grow clip">{project.className(id)}</span>
        <span class="muted number">{number(explorer.counts[id])}</span>
      </label>
    {/each}
  {/if}
</Dialog>
