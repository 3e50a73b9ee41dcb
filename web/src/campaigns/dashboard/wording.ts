/** How the dashboard writes times, shares and answers. */
import type { Schema } from "../../lib/api";
import { LOCALE, t } from "../../lib/messages";

export type Share = number[];
type Choice = Schema["DashboardVote"]["choices"][number];

const clock = new Intl.DateTimeFormat(LOCALE, { timeStyle: "medium" });
const dated = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });
const relative = new Intl.RelativeTimeFormat(LOCALE, { style: "short" });
export const whole = new Intl.NumberFormat(LOCALE, { style: "percent" }).format;
export const rough = new Intl.NumberFormat(LOCALE, {
  maximumSignificantDigits: 2,
  roundingMode: "ceil",
}).format;

export const moment = (time: number, now: number) =>
  (now - time < 43_200 ? clock : dated).format(1000 * time);

export function ago(seconds: number): string {
  if (seconds < 60) return t("dashboard.justNow");
  const [size, unit] =
    seconds < 3600 ? [60, "minute"] : seconds < 86_400 ? [3600, "hour"] : [86_400, "day"];
  return relative.format(-Math.floor(seconds / size), unit as Intl.RelativeTimeFormatUnit);
}

export const range = ([, low, high]: Share) => `${Math.round(100 * low)}–${whole(high)}`;

export function answerText({ legend, seasons }: Schema["Briefing"], choices: Choice[]): string {
  const name = (choice: Choice) =>
    typeof choice === "string"
      ? t(`dashboard.choice.${choice}`)
      : (legend.find(({ code }) => code === choice)?.name ?? String(choice));
  return choices.map((own, n) => (seasons[n] ? `${seasons[n]}: ` : "") + name(own)).join(", ");
}
