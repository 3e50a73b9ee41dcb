/** Views, dates and measurements as they are shown. */
import { day, figure, when } from "../../lib/charts";
import { t } from "../../lib/messages";
import type { Measure, Outlook } from "./loading";

export const isWeb = ({ look }: Outlook) => look === "xyz" || look === "wms";

export function nameOf({ look, name }: Outlook): string {
  return look === "layer" || look === "xyz" || look === "wms" ? name : t(`desk.view.${look}`);
}

export function dateOf(outlook: Outlook, captured: string): string {
  if (!captured) return t("desk.undated");
  if (isWeb(outlook)) return captured;
  const span = captured.split("/");
  return span[1] ? when({ span, time: null, cloud: null }) : day(captured);
}

export function amountOf({ tool, value, unit }: Measure): string {
  const amount = value ?? 0;
  if (tool === "count") return figure(amount);
  if (unit === "m²" && amount >= 10_000) return `${figure(amount / 10_000)} ha`;
  if (unit === "reflectance") return t("desk.reflectance", { value: figure(amount) });
  return `${figure(amount)} ${unit}`;
}
