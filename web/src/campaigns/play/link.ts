/** A campaign's routes, with their errors sorted into those that pass and those that do not. */
import { api, ApiError, data } from "../../lib/api";
import { t } from "../../lib/messages";
import { notices } from "../../state/notices.svelte";
import { Courier, LoggedOut, Refusal, type Link } from "./courier";
import { Outbox } from "./outbox";

const FINAL = [400, 404, 409, 413, 422];
const PATIENCE = 20_000;

export function linkTo(campaign_id: number, person: number): Link {
  const soon = () => ({ signal: AbortSignal.timeout(PATIENCE) });
  const at = <T>(more: T) => ({ params: { path: { campaign_id, ...more } }, ...soon() });

  async function call<T>(reply: Promise<{ data?: T }>, final = [...FINAL, 403]): Promise<T> {
    try {
      const content = await data(reply);
      if (content) return content;
      throw new Error("The reply was empty.");
    } catch (error) {
      const status = (error instanceof ApiError && error.status) || 0;
      if (status === 401) throw new LoggedOut();
      if (!final.includes(status)) throw error;
      // The refusal may be a proxy's, or be meant for someone who has logged in in another tab.
      const caller = (await data(api.GET("/api/account", soon()))).person;
      throw caller?.id === person ? new Refusal((error as Error).message, status) : new LoggedOut();
    }
  }

  return {
    answer: (body) =>
      call(api.POST("/api/campaigns/{campaign_id}/answers", { ...at({}), body }), FINAL),
    turn: () => call(api.POST("/api/campaigns/{campaign_id}/turn", at({}))),
    lesson: (step) => call(api.POST("/api/campaigns/{campaign_id}/lessons/{step}", at({ step }))),
    undo: (ticket) =>
      call(api.DELETE("/api/campaigns/{campaign_id}/answers/{ticket}", at({ ticket }))),
  };
}

/** Send the answers that an earlier visit left, to a campaign whose tasks are not on the screen. */
export function sendLeftovers(campaign: number, person: number): void {
  const courier = new Courier(
    new Outbox(localStorage, person, campaign),
    linkTo(campaign, person),
    {
      refused: ({ message }) => notices.say(t("play.alert.lost", { count: 1 }), [message], true),
      received() {},
      refreshed() {},
      rested() {},
    },
  );
  courier.close();
  courier.send();
}
