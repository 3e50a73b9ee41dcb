<script lang="ts">
  import { app } from "../state/app.svelte";
  import AddDialog from "./AddDialog.svelte";
  import BranchDialog from "./BranchDialog.svelte";
  import CheckDialog from "./CheckDialog.svelte";
  import ClassDialog from "./ClassDialog.svelte";
  import DiverseDialog from "./DiverseDialog.svelte";
  import ExportDialog from "./ExportDialog.svelte";
  import KeysDialog from "./KeysDialog.svelte";
  import LayoutDialog from "./LayoutDialog.svelte";
  import MergeDialog from "./MergeDialog.svelte";
  import RemoveBranchDialog from "./RemoveBranchDialog.svelte";

  const ON_A_BRANCH = {
    branch: BranchDialog,
    check: CheckDialog,
    diverse: DiverseDialog,
    export: ExportDialog,
    layout: LayoutDialog,
    merge: MergeDialog,
    "remove-branch": RemoveBranchDialog,
  };
  const { dialog, explorer } = $derived(app);
</script>

{#if dialog?.name === "add"}
  <AddDialog />
{:else if dialog?.name === "keys"}
  <KeysDialog />
{:else if dialog?.name === "class"}
  <ClassDialog entry={dialog.entry} />
{:else if dialog && explorer}
  {const Shown = $derived(ON_A_BRANCH[dialog.name])}
  <Shown {explorer} />
{/if}
