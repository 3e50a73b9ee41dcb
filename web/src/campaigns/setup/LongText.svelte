<script lang="ts">
  let { label, value = $bindable() }: { label: string; value: string } = $props();
</script>

<label class="field">{label}<textarea bind:value maxlength="50000" rows="3"></textarea></label>

<style>
  textarea {
    min-height: 66px;
    max-height: 50dvh;
    padding: 6px 8px;
    resize: vertical;
    field-sizing: content;
  }
</style>
