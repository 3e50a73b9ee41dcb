<script lang="ts">
  import Box from "@lucide/svelte/icons/box";
  import Columns from "@lucide/svelte/icons/columns-2";
  import Keyboard from "@lucide/svelte/icons/keyboard";
  import LandPlot from "@lucide/svelte/icons/land-plot";
  import Locate from "@lucide/svelte/icons/locate-fixed";
  import Rise from "@lucide/svelte/icons/move-vertical";
  import Pentagon from "@lucide/svelte/icons/pentagon";
  import Ruler from "@lucide/svelte/icons/ruler";
  import Sun from "@lucide/svelte/icons/sun";
  import Tally from "@lucide/svelte/icons/tally-5";
  import ZoomIn from "@lucide/svelte/icons/zoom-in";
  import ZoomOut from "@lucide/svelte/icons/zoom-out";
  import IconButton from "../../components/IconButton.svelte";
  import Popover from "../../components/Popover.svelte";
  import { t } from "../../lib/messages";
  import type Panes from "./Panes.svelte";
  import { mostPanes, type Layout, type Sitting, type Tool } from "./sitting.svelte";

  interface Props {
    sitting?: Sitting;
    layout: Layout;
    views?: Panes;
    count: number;
    wide: boolean;
  }
  const { sitting, layout, views, count, wide }: Props = $props();
  const ICONS = {
    count: Tally,
    outline: Pentagon,
    length: Ruler,
    area: LandPlot,
    brightness: Sun,
    height: Rise,
    volume: Box,
  };
  const KEYS = [
    ["1 2 3", "class"],
    ["/", "search"],
    ["X", "unsure"],
    ["S", "season"],
    ["C 1–5", "confidence"],
    ["M", "comment"],
    ["↵", "send"],
    ["V", "view"],
    [", .", "date"],
    ["+ −", "zoom"],
    ["R", "recentre"],
  ] as const;
  const hasRelief = $derived(
    sitting?.spread.views.some(({ look, captures }) => look === "elevation" && captures.length),
  );
  const tools = $derived((Object.keys(ICONS) as Tool[]).slice(0, hasRelief ? undefined : -2));

  function take(tool: Tool) {
    sitting?.choose(sitting.tool === tool ? undefined : tool);
    if (sitting?.tool) views?.focus();
  }
</script>

<div class="row tight" role="group" aria-label={t("desk.tools")}>
  {#each tools as tool (tool)}
    {const Icon = ICONS[tool]}
    <button
      type="button"
      class="quiet"
      title={t(`desk.tool.${tool}`)}
      aria-label={t(`desk.tool.${tool}`)}
      aria-pressed={sitting?.tool === tool}
      disabled={!count}
      onclick={() => take(tool)}
    >
      <Icon size={15} /><span class="name">{t(`desk.tool.${tool}`)}</span>
    </button>
  {/each}
</div>
<div class="row tight end">
  <span class="row tight wide-only">
    <IconButton
      icon={ZoomOut}
      title={t("desk.zoomOut")}
      disabled={!count}
      onclick={() => views?.zoom(-1)}
    />
    <IconButton
      icon={ZoomIn}
      title={t("desk.zoomIn")}
      disabled={!count}
      onclick={() => views?.zoom(1)}
    />
  </span>
  <IconButton icon={Locate} title={t("desk.recentre")} onclick={() => views?.recentre()} />
  <label class="row tight muted" title={t("desk.count")}>
    <Columns size={15} class="wide-only" />
    <select
      aria-label={t("desk.count")}
      bind:value={() => count || 1, (own) => (layout.count = own)}
    >
      {#each { length: mostPanes(wide) }, place (place)}<option value={place + 1}>
          {place + 1}
        </option>{/each}
    </select>
  </label>
  <span class="wide-only">
    <Popover icon={Keyboard} title={t("desk.keys")}>
      <dl>
        {#each KEYS as [keys, name] (name)}
          <dt><kbd>{keys}</kbd></dt>
          <dd>{t(`desk.key.${name}`)}</dd>
        {/each}
      </dl>
    </Popover>
  </span>
</div>

<style>
  .end {
    flex: none;
    margin-left: auto;
  }
  label {
    gap: 5px;
    padding-left: 6px;
  }
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    gap: 6px 10px;
  }
  @container (max-width: 1000px) {
    .name {
      display: none;
    }
  }
</style>
