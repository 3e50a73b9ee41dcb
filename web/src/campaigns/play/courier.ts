/** Talks to the server, one request at a time: first the outbox, in order, and then the rest. */
import type { Schema } from "../../lib/api";
import type { Answer, Outbox } from "./outbox";

export type Turn = Schema["Turn"];
export type Receipt = Schema["Receipt"];
export type Trouble = "offline" | "logged-out";

/** The server understood, and asking again would not help. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}
export class LoggedOut extends Error {}

/** A campaign's routes. Any error but the two above may pass, so the request is made again. */
export interface Link {
  answer(answer: Answer): Promise<Receipt>;
  turn(): Promise<Turn>;
  lesson(step: number): Promise<Turn>;
  undo(ticket: number): Promise<Turn>;
}

export interface Listener {
  received(answer: Answer, receipt: Receipt): void;
  refused(refusal: Refusal, answer?: Answer): void;
  refreshed(turn: Turn): void;
  rested(): void;
}

interface Errand {
  request(): Promise<Turn>;
  resolve(turn: Turn): void;
  reject(error: unknown): void;
}

const [FIRST_WAIT, LONGEST_WAIT] = [500, 20_000];

/** Grows with each try, and varies so that a crowd does not come back all at once. */
export function backOff(tries: number, first: number, longest: number): number {
  return Math.min(first * 2 ** tries, longest) * (0.75 + Math.random() / 2);
}

export class Courier {
  trouble: Trouble | null = null;
  private busy = false;
  private stale = false;
  private closed = false;
  private failures = 0;
  private errands: Errand[] = [];
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly outbox: Outbox,
    private readonly link: Link,
    private readonly listener: Listener,
  ) {}

  /** Send what waits now, without sitting out a delay. */
  async send(): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    clearTimeout(this.timer);
    try {
      for (let step; (step = this.next());) await step();
      this.trouble = null;
    } catch (error) {
      this.postpone(error);
    }
    this.busy = false;
    this.listener.rested();
  }

  /** Ask for the turn, once the outbox is empty. Delays start short again. */
  refresh(): void {
    [this.stale, this.failures] = [true, 0];
    this.send();
  }

  /** Make a request after the outbox's, and only once: the person is waiting for it. */
  ask(request: () => Promise<Turn>): Promise<Turn> {
    return new Promise((resolve, reject) => {
      this.errands.push({ request, resolve, reject });
      this.send();
    });
  }

  /** Ask for nothing more. The outbox is still emptied, for as long as the person is logged in. */
  close(): void {
    this.closed = true;
  }

  private next(): (() => Promise<void>) | undefined {
    const [answer] = this.outbox.waiting();
    if (answer) return () => this.deliver(answer);
    if (this.errands.length) return () => this.run(this.errands.shift()!);
    if (this.stale && !this.closed) return () => this.fetchTurn();
  }

  private postpone(error: unknown): void {
    this.trouble = error instanceof LoggedOut ? "logged-out" : "offline";
    this.stale = true; // the request may have arrived, or another tab may send the answer
    for (const errand of this.errands.splice(0)) errand.reject(error);
    if (this.closed && this.trouble === "logged-out") return;
    // Only waiting in vain makes the next wait longer: each new answer is a try too.
    const again = () => (this.failures++, this.send());
    this.timer = setTimeout(again, backOff(this.failures, FIRST_WAIT, LONGEST_WAIT));
  }

  private async attempt<T>(request: () => Promise<T>): Promise<T | Refusal> {
    const reply = await request().catch((error) => {
      if (error instanceof Refusal) return error;
      throw error;
    });
    [this.trouble, this.failures] = [null, 0];
    return reply;
  }

  private async deliver(answer: Answer): Promise<void> {
    const reply = await this.attempt(() => this.link.answer(answer));
    this.outbox.settle(answer.ticket);
    this.stale = reply instanceof Refusal;
    if (reply instanceof Refusal) this.listener.refused(reply, answer);
    else this.listener.received(answer, reply);
  }

  /** A ticket that was settled before the server was asked, and that it still lists, is open. */
  private async askTurn(request: () => Promise<Turn>): Promise<Turn | Refusal> {
    const before = this.outbox.settled();
    const reply = await this.attempt(request);
    if (reply instanceof Refusal) return reply;
    const tickets = reply.tickets.map(({ ticket }) => ticket);
    this.outbox.reopen(tickets.filter((ticket) => before.includes(ticket)));
    return reply;
  }

  private async run(errand: Errand): Promise<void> {
    try {
      const reply = await this.askTurn(errand.request);
      if (reply instanceof Refusal) errand.reject(reply);
      else errand.resolve(reply);
    } catch (error) {
      errand.reject(error);
      throw error;
    }
  }

  private async fetchTurn(): Promise<void> {
    this.stale = false;
    const reply = await this.askTurn(() => this.link.turn());
    if (reply instanceof Refusal) this.listener.refused(reply);
    else this.listener.refreshed(reply);
  }
}
