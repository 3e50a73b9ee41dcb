/** Naming the game's weeks, which run from Saturday to Friday in the campaign's time zone. */
import { LOCALE, t } from "../../lib/messages";

const [MINUTE, HOUR, DAY] = [60, 3_600, 86_400];
const days = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeZone: "UTC" });
const spans = new Intl.RelativeTimeFormat(LOCALE);

export function weekName(saturday: string): string {
  const began = Date.parse(saturday);
  return days.formatRange(began, began + 6 * DAY * 1000);
}

/** Rounded down, so that nobody thinks that they have more time than they do. */
export function endName(ends: number, timezone: string, now: number): string {
  const left = ends - now;
  const [unit, size] =
    left >= 2 * DAY
      ? (["day", DAY] as const)
      : left >= 2 * HOUR
        ? (["hour", HOUR] as const)
        : (["minute", MINUTE] as const);
  const when = spans.format(Math.max(1, Math.floor(left / size)), unit);
  return t("board.ends", { when, zone: timezone.replaceAll("_", " ") });
}
