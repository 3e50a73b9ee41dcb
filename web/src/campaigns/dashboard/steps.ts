/** What an organiser should do next, most pressing first. */
import type { Page } from "../../lib/address";
import type { Schema } from "../../lib/api";
import { t, type Message } from "../../lib/messages";
import { route } from "../route.svelte";
import type { Live } from "./live.svelte";

export interface Step {
  step: string;
  why: string;
  action?: { name: string; go: () => void };
}
type Place = Extract<Page, "setup" | "people" | "review" | "results" | "work">;

const way = (campaign: number, page: Place) => ({
  name: t(`dashboard.go.${page}`),
  go: () => route.go({ campaign, page }),
});

function step(name: string, action?: Step["action"], count = 0): Step {
  const say = (suffix: string) => t(`dashboard.step.${name}${suffix}` as Message, { count });
  return { step: say(""), why: say(".why"), action };
}

export function draftSteps(id: number, { uses }: Schema["DashboardOutline"]): Step[] {
  return [
    ...(uses.work && !uses.gold ? [step("gold", way(id, "setup"))] : []),
    step("preview", way(id, "work")),
    step("open", way(id, "setup")),
    step("invite", way(id, "people")),
  ];
}

export function nextSteps(live: Live, showPeople: () => void): Step[] {
  const [{ state, people, stages }, id] = [live.pulse!, live.path.campaign_id];
  const { unrated = 0, open = 0, tied = 0, expert = 0, ...done } = live.tasks?.standings ?? {};
  const [undone, labelled] = [unrated + open + tied, (done.settled ?? 0) + (done.ruled ?? 0)];
  const [look, isOpen] = [{ name: t("dashboard.go.look"), go: showPeople }, state === "open"];
  const ways = { gold: way(id, "setup"), people: look, training: undefined };
  const steps = [
    state === "paused" && step("paused", way(id, "setup")),
    isOpen && !people && step("invite", way(id, "people")),
    isOpen && stages.held && step("held", way(id, "setup"), stages.held),
    expert && state !== "closed" && step("experts", way(id, "review"), expert),
    expert + undone && state === "closed" && step("rest", way(id, "review"), expert + undone),
    isOpen && stages.failed && step("failed", look, stages.failed),
    labelled && (!undone || state === "closed") && step("results", way(id, "results"), labelled),
    ...(live.crowd?.steps ?? []).map((own) => ({ ...own, action: ways[own.about] })),
    isOpen && people && undone && step("ratings", way(id, "people"), undone),
  ];
  return steps.filter((own) => typeof own === "object");
}
