/** Everything that a button or a key can do, each once. */
import { campaigns } from "../campaigns/setup/list.svelte";
import type { Message } from "../lib/messages";
import { box, moved, SPAN } from "../lib/outline";
import { WHOLE } from "../lib/viewport";
import { app, type Dialog } from "./app.svelte";
import type { Explorer } from "./explorer.svelte";
import { notices } from "./notices.svelte";
import { project } from "./project.svelte";
import type { Viewer } from "./viewer.svelte";

interface Action<Subject> {
  /** As `keyName` spells them; the first is shown. */
  keys: string[];
  run: (subject: Subject) => unknown;
}

const opens = (name: Dialog["name"]) => () => (app.dialog = { name });

function zoom(x: Explorer, factor: number): void {
  x.camera = { ...x.camera, zoom: Math.min(Math.max(x.camera.zoom * factor, 0.5), 500) };
}

/** Move the outline; with none, put a box in the middle of the plot. */
function nudge(x: Explorer, right: number, down: number): void {
  const [{ shown }, { pick, camera }] = [x.layouts, x];
  if (!shown) return;
  x.layouts.hold();
  const step = Math.round(SPAN / 40 / camera.zoom);
  const middle = moved(
    box([-2 * step, -2 * step], [2 * step, 2 * step]),
    Math.round(camera.x),
    Math.round(camera.y),
  );
  const corners =
    pick?.kind === "outline" ? moved(pick.corners, right * step, down * step) : middle;
  x.select({ kind: "outline", ...shown, corners });
}

function scrub(x: Explorer, step: number): void {
  x.layouts.playing = false;
  x.layouts.seek((x.layouts.pinned ?? x.layouts.shown?.frame ?? 0) + step);
}

async function startCampaign(x: Explorer): Promise<void> {
  await x.labels.settled();
  campaigns.patches = { branch: x.branch.id, selection: x.describe(x.pick, true) };
  await app.open({ step: "campaigns", page: "new" });
}

const EXPLORING = {
  clear: { keys: ["X", "Delete", "Backspace"], run: (x) => x.answer("clear") },
  untold: { keys: ["U"], run: (x) => x.answer("cannot-tell") },
  accept: { keys: ["V"], run: (x) => x.accept() },
  undo: { keys: ["Z", "Ctrl Z"], run: (x) => x.undo() },
  redo: { keys: ["Y", "Ctrl Y", "Ctrl Shift Z"], run: (x) => x.labels.step("redo") },
  all: { keys: ["A", "Ctrl A"], run: (x) => x.select({ kind: "all" }) },
  none: {
    keys: ["Escape"],
    run: (x) => (x.focus.length && !x.isQueue ? (x.focus = []) : x.select(null)),
  },
  similar: { keys: ["S"], run: (x) => x.findSimilar() },
  diverse: { keys: ["D"], run: opens("diverse") },
  box: { keys: ["B"], run: (x) => (x.tool = "box") },
  lasso: { keys: ["L"], run: (x) => (x.tool = "lasso") },
  pan: { keys: ["H"], run: (x) => (x.tool = "pan") },
  left: { keys: ["Shift ArrowLeft"], run: (x) => nudge(x, -1, 0) },
  right: { keys: ["Shift ArrowRight"], run: (x) => nudge(x, 1, 0) },
  up: { keys: ["Shift ArrowUp"], run: (x) => nudge(x, 0, -1) },
  down: { keys: ["Shift ArrowDown"], run: (x) => nudge(x, 0, 1) },
  closer: { keys: ["+", "="], run: (x) => zoom(x, 1.5) },
  farther: { keys: ["-"], run: (x) => zoom(x, 1 / 1.5) },
  fit: { keys: ["F"], run: (x) => (x.camera = WHOLE) },
  mosaic: { keys: ["T"], run: (x) => (x.mosaic = !x.showsMosaic) },
  colouring: {
    keys: ["C"],
    run: (x) => (x.chosenColouring = x.colouring === "class" ? "imagery" : "class"),
  },
  replay: { keys: ["P"], run: (x) => x.layouts.replay() },
  earlier: { keys: ["["], run: (x) => scrub(x, -1) },
  later: { keys: ["]"], run: (x) => scrub(x, 1) },
  nextLayout: { keys: ["O"], run: (x) => x.layouts.cycle(1) },
  layout: { keys: ["N"], run: opens("layout") },
  guide: { keys: ["G"], run: (x) => (x.guide.on ? x.guide.stop() : x.guide.start()) },
  ask: { keys: ["Q"], run: (x) => x.guide.ask() },
  mistakes: { keys: ["W"], run: (x) => x.guide.showMistakes() },
  check: { keys: ["K"], run: opens("check") },
  class: { keys: ["J"], run: opens("class") },
  branch: { keys: ["R"], run: opens("branch") },
  merge: { keys: ["M"], run: (x) => x.branch.parent_id && opens("merge")() },
  campaign: { keys: ["Shift C"], run: startCampaign },
  export: { keys: ["E"], run: opens("export") },
} satisfies Record<string, Action<Explorer>>;

const VIEWING = {
  earlierDate: { keys: ["ArrowLeft", "["], run: (v) => v.stepScene(-1) },
  laterDate: { keys: ["ArrowRight", "]"], run: (v) => v.stepScene(1) },
  earlierClear: { keys: ["Shift ArrowLeft"], run: (v) => v.stepScene(-1, true) },
  laterClear: { keys: ["Shift ArrowRight"], run: (v) => v.stepScene(1, true) },
  entryAbove: { keys: ["ArrowUp"], run: (v) => v.stepEntry(-1) },
  entryBelow: { keys: ["ArrowDown"], run: (v) => v.stepEntry(1) },
  combination: { keys: ["B"], run: (v) => v.nextCombination() },
  mapCloser: { keys: ["+", "="], run: (v) => v.camera?.zoom(1) },
  mapFarther: { keys: ["-"], run: (v) => v.camera?.zoom(-1) },
  mapFit: { keys: ["F"], run: (v) => v.camera?.fit() },
  north: { keys: ["W"], run: (v) => v.camera?.pan(0, -1) },
  west: { keys: ["A"], run: (v) => v.camera?.pan(-1, 0) },
  south: { keys: ["S"], run: (v) => v.camera?.pan(0, 1) },
  east: { keys: ["D"], run: (v) => v.camera?.pan(1, 0) },
  inspect: { keys: ["P"], run: (v) => v.inspect(v.camera?.centre()) },
  leave: { keys: ["Escape"], run: (v) => v.inspect() },
  index: { keys: ["N"], run: (v) => v.nextIndex() },
  span: { keys: ["L"], run: (v) => (v.long = !v.long) },
  files: { keys: ["I"], run: opens("files") },
  fetch: { keys: ["G"], run: opens("fetch") },
  reading: { keys: ["O"], run: (v) => v.entry && opens("reading")() },
  composite: { keys: ["C"], run: (v) => v.scenes.length > 1 && opens("composite")() },
  cut: { keys: ["E"], run: (v) => v.facts && opens("cut")() },
  removeEntry: { keys: ["Delete", "Backspace"], run: (v) => v.entry && opens("remove-entry")() },
} satisfies Record<string, Action<Viewer>>;

const ANYWHERE = {
  add: { keys: ["I"], run: opens("add") },
  imagery: { keys: [","], run: () => app.goTo("imagery") },
  explore: { keys: ["."], run: () => app.goTo("explore") },
  campaigns: { keys: ["/"], run: () => app.goTo("campaigns") },
  keys: { keys: ["?"], run: opens("keys") },
} satisfies Record<string, Action<unknown>>;

export const ACTIONS = { ...EXPLORING, ...VIEWING, ...ANYWHERE };
export type ActionName = keyof typeof ACTIONS;
export const titleOf = (name: ActionName): Message => `action.${name}`;
export const keyOf = (name: ActionName) => ACTIONS[name].keys[0].replace("Arrow", "");

/** The actions of the step on screen. Its own come first, and hide others with the same key. */
export function activeNames(): ActionName[] {
  const own = app.explorer ? EXPLORING : app.viewer ? VIEWING : {};
  const names = Object.keys({ ...own, ...ANYWHERE }) as ActionName[];
  return names.filter((name) => name === names.find((other) => keyOf(other) === keyOf(name)));
}

export async function act(name: ActionName): Promise<void> {
  try {
    await (ACTIONS[name] as Action<unknown>).run(app.explorer ?? app.viewer);
  } catch (error) {
    notices.fail(error);
  }
}

/** 1 to 9 and 0 for the first ten classes, and with Shift for the next ten. */
export const classKey = (place: number) =>
  place < 20 ? `${place < 10 ? "" : "⇧"}${(place + 1) % 10}` : "";

function keyName({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const isSymbol = key.length === 1 && key.toUpperCase() === key.toLowerCase();
  const name = key.length === 1 ? key.toUpperCase() : key;
  return `${ctrlKey || metaKey ? "Ctrl " : ""}${shiftKey && !isSymbol ? "Shift " : ""}${name}`;
}

/** Whether a key belongs to the dialog or the field that it was pressed in. */
export function isTaken({ target, key }: KeyboardEvent): boolean {
  const typed = "input:not([type=range], [type=checkbox], [type=radio])";
  const fields = `${/^(Arrow|Home|End|Page)/.test(key) ? "input" : typed}, select, textarea, dialog`;
  const closes = key === "Escape" && document.querySelector(":popover-open");
  return Boolean(app.loading || app.dialog || closes || (target as Element).closest(fields));
}

/** The place of the class that a key means. The number row works on every keyboard layout. */
function classPlace({ key, code, shiftKey, ctrlKey, metaKey }: KeyboardEvent): number | null {
  const typed = /^\d$/.test(key);
  const digit = typed ? key : /^Digit(\d)$/.exec(code)?.[1];
  if (!digit || ctrlKey || metaKey) return null;
  return ((Number(digit) + 9) % 10) + (shiftKey && !typed ? 10 : 0);
}

export function onKey(event: KeyboardEvent): void {
  // A campaign's screens have keys of their own.
  if (event.altKey || app.step === "campaigns" || isTaken(event)) return;
  const name = activeNames().find((name) => ACTIONS[name].keys.includes(keyName(event)));
  const entry = project.classes[classPlace(event) ?? -1];
  if (name) act(name);
  else if (!entry || !app.explorer) return;
  else if (!event.repeat) app.explorer.answer(entry.id);
  event.preventDefault();
}
