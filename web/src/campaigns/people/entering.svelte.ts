/** The way in: following a link, joining, and logging in. */
import { writeAddress } from "../../lib/address";
import { api, ApiError, data, type Schema } from "../../lib/api";
import { t } from "../../lib/messages";
import { me } from "../../state/me.svelte";
import { readLink } from "./links";

export class Entering {
  /** 'stale' is for someone who is logged in, and whose link is refused. */
  screen = $state<"waiting" | "offline" | "log-in" | "join" | "reset" | "stale">("waiting");
  welcome = $state.raw<Schema["Welcome"]>();
  name = $state("");
  password = $state("");
  background = $state<Schema["Background"]>({ education: null, experience: null });
  error = $state("");
  busy = $state(false);
  private link = readLink();
  private done: () => void;

  constructor(done: () => void) {
    this.done = done;
    this.submit();
  }

  /** Do what the screen's button says. */
  async submit(): Promise<void> {
    if (this.busy) return;
    [this.busy, this.error] = [true, ""];
    try {
      if (this.screen === "log-in") await this.logIn();
      else if (this.screen === "join") await this.join();
      else if (this.screen === "reset") await this.reset();
      else if (this.screen === "stale") this.finish();
      else await this.open();
    } catch (failure) {
      this.error = (failure as Error).message;
      if (this.screen === "waiting") this.screen = "offline";
    }
    this.busy = false;
  }

  private async open(): Promise<void> {
    const known = await me.load();
    if (!this.link) return known ? this.finish() : void (this.screen = "log-in");
    const body = { token: this.link.token };
    try {
      if (this.link.kind === "reset") {
        this.name = (await data(api.POST("/api/account/reset-link", { body }))).name;
      } else {
        this.welcome = await data(api.POST("/api/account/invitation", { body }));
        if (known) return await this.accept();
      }
      this.screen = this.link.kind;
    } catch (failure) {
      if (failure instanceof ApiError && failure.status === 400) {
        [this.screen, this.welcome] = [known ? "stale" : "log-in", undefined];
      }
      throw failure;
    }
  }

  private async logIn(): Promise<void> {
    const { name, password } = this;
    if (me.inClear) await api.POST("/api/account/may-log-in", { body: { name } });
    await api.POST("/api/account/log-in", { body: { name, password } });
    if (this.welcome) await this.accept();
    else await this.arrive();
  }

  private async accept(): Promise<void> {
    await api.POST("/api/account/accept", { body: { token: this.link!.token } });
    await this.arrive();
  }

  private async join(): Promise<void> {
    const { name, password, background } = this;
    const body = { token: this.link!.token, name, password, background };
    await api.POST("/api/account/join", { body });
    await this.arrive();
  }

  private async reset(): Promise<void> {
    const body = { token: this.link!.token, password: this.password };
    await api.POST("/api/account/reset", { body });
    await this.arrive();
  }

  private async arrive(): Promise<void> {
    if (await me.load()) return this.finish();
    this.screen = "log-in";
    throw new Error(t("account.cookies"));
  }

  private finish(): void {
    const campaign = this.welcome?.campaign_id ?? undefined;
    if (this.link) writeAddress({ step: "campaigns", campaign }, true);
    this.done();
  }
}
