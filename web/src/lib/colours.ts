/** Colours as canvases hold them: one uint32, red in the lowest byte. */
import { NONE, SUGGESTED, type Advice, type Labels } from "./selection";

export const COLOURINGS = ["imagery", "class", "source", "origin", "confidence", "model"] as const;
export type Colouring = (typeof COLOURINGS)[number];

export const pack = (red: number, green: number, blue: number) => red | (green << 8) | (blue << 16);
export const parse = (hex: string) =>
  pack(...([1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)) as [number, number, number]));
export const css = (colour: number) =>
  `rgb(${colour & 255} ${(colour >> 8) & 255} ${(colour >> 16) & 255})`;

/** Move `amount` 256ths of the way from one colour to another. */
export function mix(from: number, to: number, amount: number): number {
  const outer = ((from & 0xff00ff) * (256 - amount) + (to & 0xff00ff) * amount) >>> 8;
  const green = ((from & 0xff00) * (256 - amount) + (to & 0xff00) * amount) >>> 8;
  return (outer & 0xff00ff) | (green & 0xff00);
}

const lightness = (c: number) =>
  (77 * (c & 255) + 150 * ((c >> 8) & 255) + 29 * ((c >> 16) & 255)) >> 8;

/** Brighten a colour that would vanish on the dark plot, keeping its hue. */
export function lifted(colour: number, least = 112): number {
  const parts = [colour & 255, (colour >> 8) & 255, (colour >> 16) & 255].map((part) => part + 1);
  const gain = Math.min(least / (lightness(colour) + 1), 256 / Math.max(...parts));
  if (gain <= 1 && lightness(colour) >= least) return colour;
  const [red, green, blue] = parts.map((part) => Math.floor(part * gain) - 1);
  const brighter = pack(red, green, blue);
  return mix(brighter, 0xffffff, Math.max(0, least - lightness(brighter)));
}

/** A patch's mean colour is dark and dull; as a small dot it needs more light and more hue. */
function vivid(colour: number): number {
  const light = lightness(colour);
  const part = (shift: number) =>
    Math.min(Math.max(62 + 0.82 * light + 2.2 * (((colour >> shift) & 255) - light), 0), 255);
  return pack(part(0), part(8), part(16));
}

export const BACKGROUND = parse("#0c0e11");
export const ACCENT = parse("#5eead4");
export const GREY = parse("#555d68");
export const [RIGHT, WRONG] = [parse("#3f7cb8"), parse("#ffa53d")];
/** Okabe and Ito's colours, which colour-blind people tell apart, and then some of Paul Tol's. */
export const DISTINCT =
  "#56b4e9 #e69f00 #009e73 #f0e442 #cc79a7 #d55e00 #8f8fff #dddddd #99ddcc #bbcc33"
    .split(" ")
    .map(parse);
const RAMP = ["#ff8a3d", "#e9d27c", "#5fa8b8", "#35558f"].map(parse);

/** Doubt is bright, since that is where to look. */
export function confidenceColour(percent: number): number {
  const place = Math.max(0, (percent - 30) / 70) * (RAMP.length - 1.001);
  return mix(RAMP[Math.floor(place)], RAMP[Math.floor(place) + 1], Math.floor((place % 1) * 256));
}

export const originColour = (origin: number) => (origin ? DISTINCT[origin - 1] : GREY);
export const sourceColour = (source: number) => DISTINCT[source % DISTINCT.length];

/** In a point's highest byte: draw it small, since it is no label. */
export const FAINT = 1 << 24;

export interface Facts {
  labels: Labels;
  tints: Uint8Array;
  sources: Uint16Array;
  advice: Advice | null;
  predicted: Uint16Array | null;
  /** By class id. */
  palette: Uint32Array;
}

function painter(colouring: Colouring, facts: Facts): (row: number) => number {
  const { tints, sources, advice, predicted, palette } = facts;
  const { classes, origins } = facts.labels;
  const tint = (row: number) => pack(tints[3 * row], tints[3 * row + 1], tints[3 * row + 2]);
  switch (colouring) {
    case "imagery":
      return (row) => vivid(tint(row));
    case "source":
      return (row) => sourceColour(sources[row]);
    case "origin":
      return (row) => originColour(origins[row]);
    case "confidence":
      return (row) => (advice?.classes[row] ? confidenceColour(advice.confidence[row]) : GREY);
    case "model":
      return (row) => {
        if (!predicted?.[row] || !classes[row]) return mix(GREY, BACKGROUND, 80) | FAINT;
        return predicted[row] === classes[row] ? RIGHT : WRONG;
      };
    case "class":
      return (row) => {
        if (classes[row]) return palette[classes[row]] | (origins[row] === SUGGESTED ? FAINT : 0);
        const suggested = origins[row] === NONE && advice?.classes[row];
        if (suggested) return mix(palette[suggested], BACKGROUND, 105) | FAINT;
        return mix(0x483f38, 0xb0a49a, lightness(tint(row)));
      };
  }
}

export function pointColours(colouring: Colouring, facts: Facts): Uint32Array {
  const [colours, paint] = [new Uint32Array(facts.sources.length), painter(colouring, facts)];
  for (let row = 0; row < colours.length; row++) colours[row] = paint(row);
  return colours;
}
