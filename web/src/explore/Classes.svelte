<!-- The classes with their keys, and how the labels are balanced between them. -->
<script lang="ts">
  import Eye from "@lucide/svelte/icons/eye";
  import EyeOff from "@lucide/svelte/icons/eye-off";
  import Pencil from "@lucide/svelte/icons/pencil";
  import Plus from "@lucide/svelte/icons/plus";
  import Action from "../components/Action.svelte";
  import IconButton from "../components/IconButton.svelte";
  import { number, percent, t } from "../lib/messages";
  import { act, classKey } from "../state/actions";
  import { app } from "../state/app.svelte";
  import type { Explorer } from "../state/explorer.svelte";
  import { project } from "../state/project.svelte";

  let { explorer }: { explorer: Explorer } = $props();
  const counts = $derived(explorer.counts);
  const total = $derived(explorer.sources.length);
  const most = $derived(Math.max(1, ...project.classes.map(({ id }) => counts[id])));
  const { paced: done, seconds } = $derived(explorer.labels.view!);

  function select(id: number, adding: boolean) {
    const others = adding && explorer.pick?.kind === "classes" ? explorer.pick.classes : [];
    explorer.select({ kind: "classes", classes: [...others, id] });
  }
</script>

{#snippet rest(id: number, name: string)}
  {const hidden = $derived(explorer.filter.classes.includes(id))}
  <button
    class="quiet number count"
    title={t("class.select", { name })}
    aria-label={t("class.select", { name })}
    onclick={(event) => select(id, event.shiftKey)}
  >
    {number(counts[id])}
  </button>
  <IconButton
    icon={hidden ? EyeOff : Eye}
    title={t(hidden ? "class.show" : "class.hide", { name })}
    aria-pressed={hidden}
    onclick={() => explorer.toggle("classes", id)}
  />
{/snippet}

<section>
  <div class="row tight">
    <h2>{t("classes.title")}</h2>
    <Action name="class" icon={Plus} />
  </div>
  <ul>
    {#each project.classes as entry, place (entry.id)}
      {const { id, name, depth, description } = $derived(entry)}
      <li class="row tight" style:--colour={project.classColour(id)}>
        <button
          class="quiet name"
          style:padding-left="{6 + 10 * Math.min(depth, 4)}px"
          title={description || name}
          aria-label={t("class.give", { name })}
          onclick={() => explorer.answer(id)}
        >
          <kbd>{classKey(place)}</kbd>
          <span class="grow">
            <span class="clip">{name}</span>
            <span class="bar" style:width="{(100 * counts[id]) / most}%"></span>
          </span>
        </button>
        <span class="edit">
          <IconButton
            icon={Pencil}
            title={t("class.edit", { name })}
            onclick={() => (app.dialog = { name: "class", entry })}
          />
        </span>
        {@render rest(id, name)}
      </li>
    {:else}
      <li class="stack first">
        <p class="muted">{t("classes.empty")}</p>
        <button class="primary" onclick={() => act("class")}>{t("action.class")}</button>
      </li>
    {/each}
    <li class="row tight none">
      <button
        class="quiet name"
        aria-label={t("action.clear")}
        title={t("action.clear")}
        onclick={() => act("clear")}
      >
        <kbd>X</kbd><span class="grow clip">{t("class.none")}</span>
      </button>
      {@render rest(0, t("class.none"))}
    </li>
  </ul>
  <div class="balance" role="img" aria-label={t("classes.balance")}>
    {#each project.classes as { id, name } (id)}
      <span
        style:width="{(100 * counts[id]) / total}%"
        style:background={project.classColour(id)}
        title="{name}: {percent(counts[id] / (explorer.labelled || 1))}"
      ></span>
    {/each}
  </div>
  <p class="row muted summary">
    <span class="grow">
      {t("classes.labelled", {
        percent: percent(Math.floor((1000 * explorer.labelled) / total) / 1000),
      })}
    </span>
    {#if seconds >= 3 && done}
      <span
        class="number"
        title={t("classes.paceDetails", { count: done, seconds: Math.round(seconds) })}
      >
        {t("classes.pace", { count: Math.round((60 * done) / seconds) })}
      </span>
    {/if}
  </p>
</section>

<style>
  .name {
    flex: 1;
    gap: 8px;
    min-width: 0;
    padding-left: 6px;
    text-align: left;
  }
  li:not(.none) .name {
    color: var(--text);
  }
  li:not(.none) kbd {
    background: var(--colour);
    color: #08090b;
  }
  .name .clip,
  .bar {
    display: block;
  }
  .bar {
    height: 2px;
    border-radius: 1px;
    background: var(--colour);
    transition: width 0.2s;
  }
  .count {
    justify-content: flex-end;
    min-width: 42px;
    padding: 0 4px;
    font-size: var(--small);
  }
  @media (hover: hover) {
    li:not(:hover, :focus-within) .edit {
      position: absolute;
      opacity: 0;
      pointer-events: none;
    }
  }
  li {
    position: relative;
  }
  .first,
  .summary {
    padding: 0 6px;
  }
  .first {
    margin-bottom: 8px;
  }
  .balance {
    display: flex;
    height: 6px;
    margin: 8px 6px 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--hover);
  }
</style>
