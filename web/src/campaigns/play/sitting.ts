/** What someone who takes part has on the screen, and how answers and replies change it. */
import type { Schema } from "../../lib/api";
import { backOff, Courier, Refusal, type Link, type Receipt, type Turn } from "./courier";
import type { Trouble } from "./courier";
import type { Answer, Outbox } from "./outbox";

export type Ticket = Schema["Ticket"];
export type Phase = "practice" | "test" | "exam" | "work";
export type Status = "saved" | "sending" | Trouble;
export type Alert = "rest" | "hasty" | "lost" | "undone" | "late" | "unsent";

export interface View {
  turn?: Turn;
  /** The tickets to show, the current one first. */
  hand: Ticket[];
  /** `turn.done`, with the answers that are on their way. */
  done: number;
  /** A practice answer, whose place stays on the screen with its feedback. */
  review?: { answer: Answer; feedback?: Schema["Feedback"] };
  /** Announces a phase, with the mark of an exam that has just ended. */
  news?: { mark?: number };
  award?: { ticket: number; points: number };
  bonus?: { ticket: number; points: number };
  /** The ticket whose answer can be undone. */
  last?: number;
  /** Whether a lesson's end, or an undo, waits for the server. */
  busy: boolean;
  status: Status;
  waiting: number;
  durable: boolean;
  alerts: Alert[];
  /** The answers that were refused for good, and why the last one was. */
  lost?: { count: number; refusal: Refusal };
  /** Why there is no turn. */
  shut?: Refusal;
}

export const isPhase = (stage: string): stage is Phase =>
  ["practice", "test", "exam", "work"].includes(stage);
const samePhase = (one: Turn, other: Turn) => one.stage === other.stage && one.step === other.step;
const [FIRST_POLL, HELD_POLL, LONGEST_POLL] = [4_000, 15_000, 60_000];
const [SNOOZE, CALM] = [15 * 60_000, 5];
const BLANK: View = {
  hand: [],
  done: 0,
  busy: false,
  status: "saved",
  waiting: 0,
  durable: true,
  alerts: [],
};

export class Sitting {
  view = BLANK;
  private readonly courier: Courier;
  /** The turn that follows a review. */
  private after?: Turn;
  /** The ticket on the screen. It stays there though its lease runs out: late answers count. */
  private kept?: Ticket;
  /** Whether the next turn replaces it all the same. */
  private released = false;
  private watched = true;
  private polls = 0;
  private calm = 0;
  private restAfter = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly outbox: Outbox,
    private readonly link: Link,
    private readonly onchange: (view: View) => void,
  ) {
    this.courier = new Courier(outbox, link, {
      received: (answer, receipt) => this.receive(answer, receipt),
      refused: (refusal, answer) => this.refuse(refusal, answer),
      refreshed: (turn) => this.take(turn),
      rested: () => (this.show(), this.poll()),
    });
  }

  /** Send what waits, and catch up with the server. */
  refresh = (): void => {
    this.courier.refresh();
    this.show();
  };

  /** Say whether anyone looks at the page. One that nobody does asks for nothing. */
  watch(watched: boolean, keepTicket = true): void {
    this.watched = watched;
    if (!watched) return clearTimeout(this.timer);
    this.released ||= !keepTicket;
    this.courier.refresh();
  }

  /** Follow another tab. If that is closed with answers unsent, this one sends them. */
  noticed(key: string | null): void {
    if (!this.outbox.owns(key)) return;
    this.show();
    clearTimeout(this.timer);
    if (this.watched) this.timer = setTimeout(this.refresh, this.view.hand.length ? 2_000 : 300);
  }

  /** Forget the screen, as the server has forgotten a preview. */
  startOver(): void {
    [this.kept, this.view] = [undefined, BLANK];
    this.refresh();
  }

  close(): void {
    this.watch(false);
    this.courier.close();
  }

  answer(answer: Answer): void {
    const { turn, hand, review, busy } = this.view;
    if (review || busy || hand[0]?.ticket !== answer.ticket) return;
    if (!this.outbox.put(answer)) return this.show();
    this.alert(false, "undone", "late", "unsent");
    this.show(turn!.stage === "practice" ? { review: { answer } } : { last: answer.ticket });
    this.courier.send();
  }

  /** Leave an announcement, or a practice point whose feedback has come. */
  goOn = (): void => {
    if (this.view.news) this.show({ news: undefined });
    else if (this.view.review?.feedback) this.endReview();
  };

  finishLesson = (): Promise<void> => {
    const { step } = this.view.turn!;
    return this.ask(() => this.link.lesson(step));
  };

  undo = async (): Promise<void> => {
    const { last } = this.view;
    if (last) await this.ask(() => this.link.undo(last), true);
  };

  dismiss(alert: Alert): void {
    if (alert === "rest") this.restAfter = Date.now() + SNOOZE;
    this.alert(false, alert);
    this.show(alert === "lost" ? { lost: undefined } : {});
  }

  private async ask(request: () => Promise<Turn>, undoing = false): Promise<void> {
    if (this.view.busy) return;
    this.alert(false, "unsent");
    this.show({ busy: true });
    try {
      const turn = await this.courier.ask(request);
      if (undoing) this.alert(true, "undone");
      [this.released, this.view] = [true, { ...this.view, last: undefined, award: undefined }];
      this.take(turn);
    } catch (error) {
      const late = undoing && error instanceof Refusal;
      this.alert(true, late ? "late" : "unsent");
      if (late) this.show({ last: undefined });
    }
    this.show({ busy: false });
  }

  private alert(on: boolean, ...names: Alert[]): void {
    const { alerts } = this.view;
    const kept = alerts.filter((name) => !names.includes(name));
    this.view = { ...this.view, alerts: on ? [...new Set([...alerts, ...names])] : kept };
  }

  private receive(answer: Answer, { turn, points = 0, bonus, feedback }: Receipt): void {
    const { ticket } = answer;
    const change: Partial<View> = {};
    if (this.view.turn?.stage === "work") change.award = { ticket, points };
    if (bonus) change.bonus = { ticket, points: bonus };
    if (feedback && this.view.review?.answer.ticket === ticket)
      change.review = { answer, feedback };
    // A bonus pays for the answers so far, which are then final.
    if (bonus && this.view.last === ticket) change.last = undefined;
    this.view = { ...this.view, ...change };
    this.calm = turn.hasty ? 0 : this.calm + 1;
    if (turn.hasty || this.calm >= CALM) this.alert(turn.hasty, "hasty");
    this.alert(turn.rest && Date.now() >= this.restAfter, "rest");
    this.take(turn);
  }

  private refuse(refusal: Refusal, answer?: Answer): void {
    if (!answer) return this.show({ shut: refusal });
    const lost = { count: (this.view.lost?.count ?? 0) + 1, refusal };
    this.released = true;
    this.alert(true, "lost");
    this.show({ lost, last: undefined, review: undefined });
  }

  private endReview(): void {
    const turn = this.after!;
    [this.after, this.view] = [undefined, { ...this.view, review: undefined }];
    this.take(turn);
  }

  private take(turn: Turn): void {
    const { turn: old, review } = this.view;
    if (review) {
      this.after = turn;
      // With no feedback and nothing left to send, another tab has had the receipt.
      const missed = !review.feedback && !this.outbox.waiting().length;
      return missed ? this.endReview() : this.show();
    }
    if (this.released) [this.kept, this.released] = [undefined, false];
    // Nobody starts an exam without being told its terms.
    if (!old && turn.stage === "exam" && !turn.done) this.view = { ...this.view, news: {} };
    if (!old || samePhase(old, turn)) return this.show({ turn, shut: undefined });
    const mark = turn.marks.length > old.marks.length ? turn.marks.at(-1) : undefined;
    const trained = (isPhase(old.stage) && old.stage !== "work") || old.stage === "lesson";
    const begins = isPhase(turn.stage) && !(old.stage === "lesson" && turn.stage === "practice");
    const news = mark !== undefined || (trained && begins) ? { mark } : undefined;
    const ended = old.stage === "work" && ["waiting", "finished"].includes(turn.stage);
    [this.kept, this.polls] = [undefined, 0];
    this.show({ turn, news, shut: undefined, last: ended ? this.view.last : undefined });
  }

  private poll(): void {
    const { turn, hand, shut } = this.view;
    clearTimeout(this.timer);
    if (hand.length) this.polls = 0;
    if (!this.watched || this.courier.trouble || (!shut && hand.length)) return;
    if (turn?.stage === "lesson") return;
    const longest = turn?.stage === "held" ? HELD_POLL : LONGEST_POLL;
    this.timer = setTimeout(this.refresh, backOff(this.polls++, FIRST_POLL, longest));
  }

  private show(change: Partial<View> = {}): void {
    const view = { ...this.view, ...change };
    const dealt = view.turn?.tickets ?? [];
    const isOpen = ({ ticket }: Ticket) => !this.outbox.isAnswered(ticket);
    const first = this.kept && (view.review || isOpen(this.kept)) ? [this.kept] : [];
    const hand = [
      ...first,
      ...dealt.filter((own) => isOpen(own) && own.ticket !== first[0]?.ticket),
    ];
    const waiting = this.outbox.waiting().length;
    this.kept = hand[0];
    this.view = {
      ...view,
      hand,
      done: (view.turn?.done ?? 0) + dealt.filter((own) => !isOpen(own)).length,
      waiting,
      durable: this.outbox.durable,
      status: this.courier.trouble ?? (waiting ? "sending" : "saved"),
    };
    this.onchange(this.view);
  }
}
