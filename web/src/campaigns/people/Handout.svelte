<!-- Personal links, which are shown only now: to copy, to save, or to print and cut up. -->
<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import Printer from "@lucide/svelte/icons/printer";
  import Modal from "../../components/Modal.svelte";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import LinkField from "./LinkField.svelte";
  import Qr from "./Qr.svelte";
  import { save } from "./saving";

  const { handout, close }: { handout: Schema["Handout"]; close: () => void } = $props();
  const { slips, csv, days, notes } = $derived(handout);

  /** Outside the app's frame, which would cut the sheet off after one page. */
  function apart(sheet: HTMLElement) {
    document.body.append(sheet);
    return () => sheet.remove();
  }
</script>

<Modal title={t("people.handout", { count: slips.length, name: slips[0].name })} {close}>
  <p>{t("people.handout.text", { count: slips.length, days })}</p>
  {#each notes as note (note)}<p class="muted">{note}</p>{/each}
  {#if slips.length === 1}
    <Qr src={slips[0].link.qr} size="260px" />
    <LinkField url={slips[0].link.url} />
  {:else}
    <div class="row">
      <button type="button" class="primary" onclick={() => print()}>
        <Printer size={16} />{t("people.print")}
      </button>
      <button type="button" onclick={() => save("links.csv", new Blob([csv]))}>
        <Download size={16} />{t("people.csv")}
      </button>
    </div>
  {/if}
  <div class="handout-sheet" {@attach apart}>
    {#each slips as { name, link } (name)}
      <div class="row slip">
        <Qr src={link.qr} size="34mm" />
        <p><b>{name}</b><br />{t("account.slip")}<br />{link.url}</p>
      </div>
    {/each}
  </div>
</Modal>

<style>
  .handout-sheet {
    display: none;
  }
  @media print {
    :global(:root:has(.handout-sheet)) {
      color-scheme: light;
    }
    :global(body:has(> .handout-sheet)) {
      display: block;
      height: auto;
      overflow: visible;
      background: none;
      color: #000;
    }
    :global(body:has(> .handout-sheet) > :not(.handout-sheet)) {
      display: none !important;
    }
    .handout-sheet {
      display: grid;
      grid-template-columns: 1fr 1fr;
    }
    .slip {
      padding: 3mm;
      border: 1px dashed #999;
      font-size: 9pt;
      overflow-wrap: anywhere;
      break-inside: avoid;
    }
    b {
      font-size: 13pt;
    }
  }
</style>
