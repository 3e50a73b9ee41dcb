/**
 * All text comes from catalogues. "one|many" chooses by the value `count`. Those of volunteers'
 * screens are translated, by a model; what a language lacks is shown in English.
 */
import account from "../messages/account.en.json";
import app from "../messages/app.en.json";
import dashboard from "../messages/dashboard.en.json";
import desk from "../messages/desk.en.json";
import experts from "../messages/experts.en.json";
import feedback from "../messages/feedback.en.json";
import people from "../messages/people.en.json";
import play from "../messages/play.en.json";
import setup from "../messages/setup.en.json";

const en = {
  ...{ ...app, ...people, ...setup, ...dashboard, ...experts },
  ...{ ...account, ...play, ...desk, ...feedback },
};
export type Message = keyof typeof en;

export const LANGUAGES = { en: "English", es: "Español", fr: "Français" };
export type Language = keyof typeof LANGUAGES;
const wishes = [
  globalThis.localStorage?.getItem("language"),
  ...(globalThis.navigator?.languages ?? []),
];
export const LOCALE = (wishes
  .map((wish) => wish?.slice(0, 2))
  .find((wish) => wish && Object.hasOwn(LANGUAGES, wish)) ?? "en") as Language;

if (globalThis.document) document.documentElement.lang = LOCALE;

export function chooseLanguage(language: Language): void {
  localStorage.setItem("language", language);
  location.reload();
}

const translations = import.meta.glob("../messages/*.{es,fr}.json", {
  eager: true,
  import: "default",
});
const catalogue: typeof en = Object.assign(
  { ...en },
  ...Object.entries(translations)
    .filter(([path]) => path.endsWith(`.${LOCALE}.json`))
    .map(([, own]) => own),
);
const plurals = new Intl.PluralRules(LOCALE);
const numbers = new Intl.NumberFormat(LOCALE);
const percents = new Intl.NumberFormat(LOCALE, { style: "percent", maximumFractionDigits: 1 });

export const number = (value: number) => numbers.format(value);
export const percent = (share: number) => percents.format(share);

export function t(key: Message, values: Record<string, string | number> = {}): string {
  const forms = catalogue[key].split("|");
  const form = forms.at(plurals.select(Number(values.count)) === "one" ? 0 : -1)!;
  return form.replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? number(value) : value;
  });
}
