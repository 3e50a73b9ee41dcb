<script lang="ts">
  import { untrack } from "svelte";
  import Dialog from "../components/Dialog.svelte";
  import { api } from "../lib/api";
  import { t } from "../lib/messages";
  import { app } from "../state/app.svelte";
  import type { Viewer } from "../state/viewer.svelte";

  let { viewer }: { viewer: Viewer } = $props();
  const { id, name, kind } = untrack(() => viewer.entry!);

  async function submit() {
    await api.DELETE("/api/imagery/{entry_id}", { params: { path: { entry_id: id } } });
    await app.showEntry();
  }
</script>

<Dialog title={t("branch.removeTitle", { name })} verb={t("remove")} {submit}>
  <p>{t(kind === "files" ? "entries.removeFiles" : "entries.removeOwn")}</p>
</Dialog>
