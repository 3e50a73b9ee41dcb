<!-- Tasks as a grid of pictures, each with something below it. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import type { Schema } from "../../lib/api";

  interface Props {
    briefing: Schema["Briefing"];
    items: T[];
    /** A ticket or, for an expert, a task's id. */
    sight: (item: T) => number;
    children: Snippet<[T]>;
  }
  const { briefing, items, sight, children }: Props = $props();
  const hide = ({ currentTarget }: Event) => (currentTarget as HTMLElement).remove();
</script>

<ul>
  {#each items as item (sight(item))}
    <li>
      <div class="picture">
        <img
          src="/api/campaigns/{briefing.id}/sights/{sight(item)}/picture.jpg?v={briefing.revision}"
          alt=""
          loading="lazy"
          onerror={hide}
        />
      </div>
      <div class="stack text">{@render children(item)}</div>
    </li>
  {/each}
</ul>

<style>
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(250px, 100%), 1fr));
    gap: 14px;
  }
  li {
    position: relative;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--panel);
    overflow-wrap: anywhere;
  }
  .picture {
    aspect-ratio: 1;
    background: var(--raised);
  }
  .picture:empty {
    display: none;
  }
  img {
    display: block;
    width: 100%;
    aspect-ratio: 1;
    object-fit: contain;
  }
  .text {
    gap: 6px;
    padding: 10px 12px 12px;
  }
</style>
