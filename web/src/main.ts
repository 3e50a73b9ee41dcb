import "@fontsource-variable/inter/wght.css";
import "./theme.css";
import { mount, unmount } from "svelte";
import Entrance from "./campaigns/people/Entrance.svelte";
import { readLink } from "./campaigns/people/links";
import { LOGGED_OUT } from "./lib/api";
import { me } from "./state/me.svelte";

const EXPIRED = "expired";

/** Cover the page with the way in, until someone is logged in. */
async function enter(expired: boolean): Promise<void> {
  let entrance = {};
  await new Promise<void>((done) => {
    entrance = mount(Entrance, { target: document.body, props: { expired, done } });
  });
  await unmount(entrance);
}

/** The address stays. An organiser also keeps the screen, which may hold a half-written lesson. */
async function logInAgain(): Promise<void> {
  const { id, role } = me.person;
  if (role === "organiser") await enter(true);
  else sessionStorage.setItem(EXPIRED, "yes");
  if (me.person.id !== id || me.person.role !== "organiser") return location.reload();
  addEventListener(LOGGED_OUT, logInAgain, { once: true });
}

async function start(): Promise<void> {
  const expired = sessionStorage.getItem(EXPIRED) !== null;
  sessionStorage.removeItem(EXPIRED);
  if (readLink() || !(await me.load().catch(() => false))) await enter(expired);
  addEventListener(LOGGED_OUT, logInAgain, { once: true });
  const screen = await (me.person.role === "organiser"
    ? import("./App.svelte")
    : import("./campaigns/play/Home.svelte"));
  mount(screen.default, { target: document.body });
}

// A link that is pasted into an open tab changes only the fragment, which loads nothing.
addEventListener("popstate", (event) => {
  if (!readLink()) return;
  event.stopImmediatePropagation();
  location.reload();
});

start();
