<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Schema } from "../../lib/api";

  interface Props {
    briefing: Schema["Briefing"];
    /** A ticket or, for an expert, a task's id. */
    sight: number;
    /** What to call the task, on every panel. */
    title: string;
    suggestion?: number | null;
    /** The sight that comes next, to load ahead. */
    next?: number;
    /** What "cannot tell" is called, if something else. */
    unsure?: string;
    /** Shown above the answer form or, without `onanswer`, in its place. */
    children?: Snippet;
    onanswer?: (answer: Omit<Schema["Answer"], "ticket">) => void;
  }
  const { title, children }: Props = $props();
</script>

<p>{title}</p>
{@render children?.()}
