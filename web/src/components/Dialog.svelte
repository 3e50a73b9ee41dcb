<!-- The dialog that the organiser's app has open. Afterwards, keys go back to the screen. -->
<script lang="ts">
  import type { ComponentProps } from "svelte";
  import { app } from "../state/app.svelte";
  import Modal from "./Modal.svelte";

  const props: Omit<ComponentProps<typeof Modal>, "close"> = $props();
</script>

<Modal {...props} refocus={false} close={() => (app.dialog = null)} />
