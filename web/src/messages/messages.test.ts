import { describe as group, expect, test } from "vitest";

type Catalogue = Record<string, string>;
const files = import.meta.glob<Catalogue>("./*.json", { eager: true, import: "default" });
const read = (name: string, language: string) => files[`./${name}.${language}.json`];
const english = Object.entries(files).filter(([path]) => path.endsWith(".en.json"));
const everything: Catalogue = Object.assign({}, ...english.map(([, own]) => own));
/** For each of a text's forms, the values that it names. */
const placeholders = (text: string) =>
  text.split("|").map((form) => [...new Set(form.match(/\{\w+\}/g))].sort());

test("no key is in two English catalogues, where one would hide the other", () => {
  const keys = english.flatMap(([, own]) => Object.keys(own));
  expect(keys.filter((key, place) => keys.indexOf(key) !== place)).toEqual([]);
});

group.each(["account", "play", "desk", "feedback"])("the catalogue %s", (name) => {
  test.each(["es", "fr"])("is whole in %s, with the same placeholders", (language) => {
    const translated = read(name, language);
    expect(Object.keys(read(name, "en")).filter((key) => !translated[key])).toEqual([]);
    // It may also translate what volunteers meet of the organiser's catalogues.
    for (const [key, text] of Object.entries(translated)) {
      expect(everything, key).toHaveProperty([key]);
      expect(placeholders(text), key).toEqual(placeholders(everything[key]));
    }
  });

  test("has the same keys in both translations", () => {
    expect(Object.keys(read(name, "es")).sort()).toEqual(Object.keys(read(name, "fr")).sort());
  });
});
