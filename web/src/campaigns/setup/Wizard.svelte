<!-- The four things that a draft needs. All else has a default, and is on the Setup page. -->
<script lang="ts">
  import { onMount, type ComponentProps } from "svelte";
  import Choices from "../../components/Choices.svelte";
  import TextField from "../../components/TextField.svelte";
  import { api, data, type Schema } from "../../lib/api";
  import { percent, t } from "../../lib/messages";
  import { project } from "../../state/project.svelte";
  import { route } from "../route.svelte";
  import { Attempt } from "./attempt.svelte";
  import ClassesStep from "./ClassesStep.svelte";
  import Glimpse from "./Glimpse.svelte";
  import Hosts from "./Hosts.svelte";
  import { campaigns } from "./list.svelte";
  import Outcome from "./Outcome.svelte";
  import Pick from "./Pick.svelte";
  import type { Layer, Plan } from "./plans";
  import Section from "./Section.svelte";
  import Source from "./Source.svelte";

  const [attempt, reading] = [new Attempt(), new Attempt()];
  const entries = project.view!.imagery;
  const branches = project.view!.datasets.flatMap((dataset) =>
    dataset.branches.map(({ id, name }) => [id, t("setup.from.branch", { name })] as const),
  );
  const SELECTION = -1;
  const selection = campaigns.patches;
  campaigns.patches = undefined;

  let name = $state("");
  let kind = $state<Plan["kind"]>("interpretation");
  let branch = $state(selection ? SELECTION : null);
  let found = $state.raw<ComponentProps<typeof Source>["found"]>();
  let layers = $state<Layer[]>([]);
  let classes = $state<ClassesStep>();
  const isGame = $derived(kind === "game");
  const covers = $derived(found?.facts.imagery.filter(({ share }) => share) ?? []);
  let imagery: number | null = $derived(covers[0]?.id ?? null);

  const isUnseen = $derived(
    found &&
      !found.facts.pictures &&
      found.facts.kind !== "selection" &&
      !covers.length &&
      (isGame || !layers.length),
  );

  function choose(chosen: number | null) {
    [branch, found] = [chosen, undefined];
    if (chosen === null) return;
    const form = chosen === SELECTION ? selection! : { branch: chosen };
    data(api.POST("/api/campaigns/inspections", { body: form })).then(
      (facts) => branch === chosen && ([found, reading.error] = [{ form, facts, files: [] }, ""]),
      ({ message }) => (reading.error = message),
    );
  }
  onMount(() => choose(branch));

  async function create() {
    const hosts = isGame || found!.facts.pictures ? [] : layers;
    // Patches know the imagery that they were cut from.
    const own = found!.facts.kind === "selection" ? {} : { imagery };
    const materials = { ...own, ...(hosts.length ? { layers: hosts } : {}) };
    const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
    const settings = { name, kind, timezone, materials };
    const body: Schema["Creation"] = { ...classes!.chosen(), tasks: found!.form, settings };
    const outcome = await attempt.follow(await data(api.POST("/api/campaigns", { body })));
    if (!outcome || route.place.page !== "new") return campaigns.load();
    await Promise.all([campaigns.load(), project.load()]);
    route.go({ campaign: outcome.campaign!, page: "setup" }, true);
    if (hosts.length) location.reload(); // which lets the page load their tiles
  }
</script>

<main>
  <form onsubmit={(event) => (event.preventDefault(), attempt.run(create))}>
    <div class="scroller">
      <h2>{t("campaigns.new")}</h2>
      <Section title={t("setup.step.kind")}>
        <TextField
          label={t("setup.name")}
          bind:value={name}
          required
          maxlength={200}
          {@attach (input) => input.focus()}
        />
        <Choices
          label={t("setup.kind")}
          bind:value={kind}
          options={(["interpretation", "game"] as const).map((value) => ({
            value,
            name: t(`campaigns.kind.${value}`),
            hint: t(`setup.kind.${value}`),
          }))}
        />
      </Section>
      <Section title={t("setup.step.tasks")}>
        {#if branches.length}
          <Pick
            label={t("setup.from")}
            bind:value={() => branch, choose}
            none={t("setup.from.file")}
            options={selection ? [[SELECTION, t("setup.from.selection")], ...branches] : branches}
          />
        {/if}
        {#if branch === null}
          <Source bind:found />
        {:else}
          <Outcome of={reading} />
          <p role="status">
            {found &&
              t("setup.found.selection", { count: found.facts.count, name: found.facts.name })}
          </p>
        {/if}
      </Section>
      <Section title={t("setup.step.classes")}>
        {#key isGame}<ClassesStep {isGame} bind:this={classes} />{/key}
      </Section>
      {#if found && !found.facts.pictures}
        <Section title={t("setup.step.imagery")}>
          {#if found.facts.kind === "selection"}
            <p class="muted">{t("setup.imagery.own")}</p>
          {:else if covers.length}
            <Pick
              label={t("setup.materials.imagery")}
              bind:value={imagery}
              none={t("setup.none")}
              options={covers.map(({ id, share }) => [
                id,
                t("setup.imagery.covers", {
                  name: entries.find((entry) => entry.id === id)?.name ?? "",
                  share: percent(share),
                }),
              ])}
            />
          {:else}
            <p {@attach (own) => own.parentElement!.scrollIntoView({ block: "nearest" })}>
              {t(isGame ? "setup.imagery.needed" : "setup.imagery.none")}
            </p>
          {/if}
          {#if !isGame}
            <details open={!covers.length}>
              <summary class="muted">{t("setup.hosts")}</summary>
              <div class="stack"><Hosts bind:layers /></div>
            </details>
          {/if}
        </Section>
      {/if}
    </div>
    <footer class="stack">
      <Outcome of={attempt} />
      <div class="row">
        <span class="grow muted">
          {t(`setup.create.${!found ? "waits" : isUnseen ? "unseen" : "hint"}`)}
        </span>
        <button type="button" onclick={() => route.go({})}>{t("cancel")}</button>
        <button
          class="primary"
          disabled={!found || isUnseen || found.facts.kind === "table"}
          aria-busy={attempt.busy}
        >
          {t("setup.create")}
        </button>
      </div>
    </footer>
  </form>
  <Glimpse facts={found?.facts} files={found?.files} {imagery} />
</main>

<style>
  main {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  form {
    display: flex;
    flex-direction: column;
    width: 540px;
    background: var(--panel);
  }
  .scroller {
    position: relative;
    flex: 1;
    padding: 20px 24px 0;
    overflow: auto;
  }
  h2 {
    font-size: var(--large);
  }
  footer {
    padding: 12px 24px;
    border-top: 1px solid var(--line);
  }
  p[role="status"] {
    color: var(--accent);
  }
  @media (max-width: 900px) {
    form {
      width: 100%;
    }
    .scroller,
    footer {
      padding-inline: 14px;
    }
  }
</style>
