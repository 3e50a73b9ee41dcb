/** All text comes from a catalogue. "one|many" chooses by the value `count`. */
import en from "./en.json";

export type Message = keyof typeof en;
export const LOCALE = "en";
const plurals = new Intl.PluralRules(LOCALE);
const numbers = new Intl.NumberFormat(LOCALE);
const percents = new Intl.NumberFormat(LOCALE, { style: "percent", maximumFractionDigits: 1 });

export const number = (value: number) => numbers.format(value);
export const percent = (share: number) => percents.format(share);

export function t(key: Message, values: Record<string, string | number> = {}): string {
  const forms = en[key].split("|");
  const form = forms.at(plurals.select(Number(values.count)) === "one" ? 0 : -1)!;
  return form.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? number(value) : value;
  });
}
