<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import type { Schema } from "../../lib/api";
  import { t } from "../../lib/messages";
  import { route } from "../route.svelte";
  import StateBadge from "./StateBadge.svelte";

  const { all }: { all: Schema["Briefing"][] } = $props();
</script>

{#snippet create()}
  <button class="primary" onclick={() => route.go({ page: "new" })}>
    <Plus size={16} />{t("campaigns.new")}
  </button>
{/snippet}

{#if all.length}
  <main class="stack list">
    <div class="row">
      <h1 class="grow">{t("step.campaigns")}</h1>
      {@render create()}
    </div>
    <ul>
      {#each all.toReversed() as own (own.id)}
        <li>
          <button class="card" onclick={() => route.go({ campaign: own.id })}>
            <img
              alt=""
              src="/api/campaigns/{own.id}/cover.jpg?v={own.revision}"
              onerror={({ currentTarget }) => currentTarget.removeAttribute("src")}
            />
            <span class="row">
              <b class="grow clip">{own.name}</b><StateBadge state={own.state} />
            </span>
            <span class="muted clip">
              {[t(`campaigns.kind.${own.kind}`), own.question].filter(Boolean).join(" · ")}
            </span>
          </button>
        </li>
      {/each}
    </ul>
  </main>
{:else}
  <main class="stack empty">
    <img src="/logo.svg" alt="" width="56" height="56" />
    <h1>{t("campaigns.empty")}</h1>
    <p>{t("campaigns.empty.text")}</p>
    {@render create()}
  </main>
{/if}

<style>
  .list {
    gap: 18px;
    padding: 24px max(14px, 50% - 520px);
    overflow: auto;
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr));
    gap: 16px;
  }
  .card {
    flex-direction: column;
    gap: 2px;
    align-items: stretch;
    width: 100%;
    padding: 0 0 12px;
    overflow: hidden;
    border-color: var(--line);
    border-radius: 11px;
    background: var(--panel);
    text-align: left;
  }
  .card img {
    width: 100%;
    height: 170px;
    margin-bottom: 8px;
    background: var(--raised);
    object-fit: cover;
  }
  .card > span {
    padding: 0 12px;
  }
  .empty {
    gap: 14px;
    align-items: center;
    max-width: 430px;
    margin: auto;
    padding: 20px;
    text-align: center;
  }
</style>
