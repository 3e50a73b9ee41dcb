import "@fontsource-variable/inter/wght.css";
import "./theme.css";
import { mount } from "svelte";
import { me } from "./state/me.svelte";

async function start() {
  if (!(await me.load())) return;
  const screen = await (me.person.role === "organiser"
    ? import("./App.svelte")
    : import("./campaigns/play/Home.svelte"));
  mount(screen.default, { target: document.body });
}

start();
