<script lang="ts">
  import { app } from "../state/app.svelte";
  import AddDialog from "./AddDialog.svelte";
  import BranchDialog from "./BranchDialog.svelte";
  import CheckDialog from "./CheckDialog.svelte";
  import ClassDialog from "./ClassDialog.svelte";
  import CompositeDialog from "./CompositeDialog.svelte";
  import CutDialog from "./CutDialog.svelte";
  import DiverseDialog from "./DiverseDialog.svelte";
  import ExportDialog from "./ExportDialog.svelte";
  import FetchDialog from "./FetchDialog.svelte";
  import FilesDialog from "./FilesDialog.svelte";
  import KeysDialog from "./KeysDialog.svelte";
  import LayoutDialog from "./LayoutDialog.svelte";
  import MergeDialog from "./MergeDialog.svelte";
  import RemoveBranchDialog from "./RemoveBranchDialog.svelte";
  import RemoveEntryDialog from "./RemoveEntryDialog.svelte";

  const ON_A_BRANCH = {
    branch: BranchDialog,
    check: CheckDialog,
    diverse: DiverseDialog,
    export: ExportDialog,
    layout: LayoutDialog,
    merge: MergeDialog,
    "remove-branch": RemoveBranchDialog,
  };
  const ON_AN_ENTRY = {
    composite: CompositeDialog,
    cut: CutDialog,
    "remove-entry": RemoveEntryDialog,
  };
  const isIn = <T extends object>(table: T, name: PropertyKey): name is keyof T => name in table;
  const { dialog, explorer, viewer } = $derived(app);
</script>

{#if dialog?.name === "add"}
  <AddDialog />
{:else if dialog?.name === "keys"}
  <KeysDialog />
{:else if dialog?.name === "class"}
  <ClassDialog entry={dialog.entry} />
{:else if dialog?.name === "files"}
  <FilesDialog />
{:else if dialog?.name === "reading"}
  <FilesDialog entry={viewer?.entry} />
{:else if dialog?.name === "fetch"}
  <FetchDialog />
{:else if dialog && viewer && isIn(ON_AN_ENTRY, dialog.name)}
  {const Shown = $derived(ON_AN_ENTRY[dialog.name])}
  <Shown {viewer} />
{:else if dialog && explorer && isIn(ON_A_BRANCH, dialog.name)}
  {const Shown = $derived(ON_A_BRANCH[dialog.name])}
  <Shown {explorer} />
{/if}
