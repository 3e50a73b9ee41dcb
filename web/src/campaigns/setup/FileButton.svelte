<script lang="ts">
  import FolderUp from "@lucide/svelte/icons/folder-up";
  import Upload from "@lucide/svelte/icons/upload";

  interface Props {
    text: string;
    accept?: string;
    multiple?: boolean;
    folder?: boolean;
    onfiles: (files: File[]) => void;
  }
  const { text, accept, multiple, folder, onfiles }: Props = $props();
  const Icon = $derived(folder ? FolderUp : Upload);
  let input: HTMLInputElement;

  function onchange() {
    const files = [...input.files!];
    input.value = ""; // so that the same file can be chosen again, once it is mended
    if (files.length) onfiles(files);
  }
</script>

<button type="button" onclick={() => input.click()}><Icon size={15} />{text}</button>
<input
  bind:this={input}
  type="file"
  hidden
  {accept}
  {multiple}
  webkitdirectory={folder}
  {onchange}
/>
