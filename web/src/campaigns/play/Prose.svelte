<!-- An organiser's plain text. An empty line begins a paragraph. -->
<script lang="ts">
  const { text }: { text: string } = $props();
</script>

{#each text.split(/\r?\n\s*\n/).filter(Boolean) as paragraph, place (place)}
  <p class="prose">{paragraph}</p>
{/each}
