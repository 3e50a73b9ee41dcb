<script lang="ts">
  import { untrack } from "svelte";
  import Dialog from "../components/Dialog.svelte";
  import { api, data } from "../lib/api";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import type { Explorer } from "../state/explorer.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const { branch, params } = untrack(() => explorer);
  const plan = data(api.GET("/api/branches/{branch_id}/merge", { params }));

  async function submit() {
    await api.DELETE("/api/branches/{branch_id}", { params });
    await app.open({ branch: branch.parent_id! });
  }
</script>

<Dialog title={t("branch.removeTitle", { name: branch.name })} verb={t("remove")} {submit}>
  {#await plan then { changes }}
    {const count = $derived(changes.reduce((sum, change) => sum + change.count, 0))}
    <p class={{ error: count }}>{t(count ? "branch.unmerged" : "branch.merged", { count })}</p>
  {/await}
</Dialog>
