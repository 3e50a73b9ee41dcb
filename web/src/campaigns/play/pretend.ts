/** For tests: a browser's storage, and a server whose connection can fail in every way. */
import { LoggedOut, Refusal, type Link, type Receipt, type Turn } from "./courier";
import type { Answer } from "./outbox";

export function pretendStorage(): Storage {
  const items = new Map<string, string>();
  return {
    get length() {
      return items.size;
    },
    key: (place) => [...items.keys()].sort()[place] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => void items.set(key, value),
    removeItem: (key) => void items.delete(key),
    clear: () => items.clear(),
  };
}

export class PretendServer implements Link {
  /** 'deaf' stores an answer, and loses the reply. */
  line: "up" | "down" | "deaf" | "logged-out" = "up";
  /** The tickets of the answers that are stored, and of all that were sent. */
  stored: number[] = [];
  sent: number[] = [];
  turns = 0;
  /** Tickets from 9 on, so that their order as text is not their order. */
  open = Array.from({ length: 40 }, (_, place) => 9 + place);
  refused = new Set<number>();
  state: Partial<Turn> = {};
  extra: Partial<Receipt> = {};

  private async reply<T>(work: () => T): Promise<T> {
    await new Promise((go) => setTimeout(go, 10));
    if (this.line === "logged-out") throw new LoggedOut();
    if (this.line === "down") throw new TypeError("Failed to fetch");
    const reply = work();
    await new Promise((go) => setTimeout(go, 10));
    if (this.line === "deaf") throw new TypeError("Failed to fetch");
    return reply;
  }

  private now(): Turn {
    const done = this.stored.length;
    return {
      ...{ stage: "work", materials: [], lesson: null, step: 0, steps: 0, done, total: null },
      ...{ marks: [], pass_mark: null, points: done, week_points: done, rest: false, hasty: false },
      tickets: this.open
        .slice(0, 4)
        .map((ticket) => ({ ticket, number: ticket, suggestion: null })),
      ...this.state,
    };
  }

  answer({ ticket }: Answer): Promise<Receipt> {
    this.sent.push(ticket);
    return this.reply(() => {
      if (this.refused.has(ticket)) throw new Refusal("The campaign is closed.", 409);
      if (!this.stored.includes(ticket)) this.stored.push(ticket);
      this.open = this.open.filter((other) => other !== ticket);
      return { turn: this.now(), points: 1, bonus: 0, feedback: null, ...this.extra };
    });
  }

  turn(): Promise<Turn> {
    this.turns++;
    return this.reply(() => this.now());
  }

  lesson(): Promise<Turn> {
    return this.reply(() => ((this.state = { stage: "test", total: 4 }), this.now()));
  }

  undo(ticket: number): Promise<Turn> {
    return this.reply(() => {
      if (this.stored.at(-1) !== ticket) throw new Refusal("Too late.", 409);
      this.open = [100 + this.stored.pop()!, ...this.open.slice(1)];
      return this.now();
    });
  }
}
