/**
 * Answers that the server has not acknowledged yet, in a storage that every tab shares. Each has
 * its own key, so that two tabs cannot overwrite one another's.
 */
import type { Schema } from "../../lib/api";

export type Answer = Schema["Answer"];
interface Letter {
  order: number;
  answer: Answer;
}
const REMEMBERED = 100;

export class Outbox {
  private readonly prefix: string;
  /** What a full storage would not take. */
  private readonly spilled = new Map<string, string>();

  constructor(
    private readonly storage: Storage,
    person: number,
    campaign: number,
  ) {
    this.prefix = `outbox/${person}/${campaign}/`;
  }

  private read<T>(name: string | number): T | undefined {
    const key = this.prefix + name;
    try {
      return JSON.parse(this.spilled.get(key) ?? this.storage.getItem(key) ?? "");
    } catch {
      return undefined;
    }
  }

  private write(name: string | number, value: unknown): void {
    const [key, text] = [this.prefix + name, JSON.stringify(value)];
    try {
      this.storage.setItem(key, text);
      this.spilled.delete(key);
    } catch {
      this.spilled.set(key, text);
    }
  }

  private letters(): Letter[] {
    const stored = Array.from({ length: this.storage.length }, (_, at) => this.storage.key(at));
    return [...new Set([...stored, ...this.spilled.keys()])]
      .filter((key) => this.owns(key))
      .map((key) => this.read<Letter>(key!.slice(this.prefix.length)))
      .filter((letter): letter is Letter => Boolean(letter?.answer?.ticket))
      .sort((one, other) => one.order - other.order);
  }

  owns(key: string | null): boolean {
    return Boolean(key?.startsWith(this.prefix));
  }

  /** The oldest first. */
  waiting(): Answer[] {
    return this.letters().map(({ answer }) => answer);
  }

  /** Whether all that waits would outlast the page. */
  get durable(): boolean {
    return this.waiting().every(({ ticket }) => !this.spilled.has(this.prefix + ticket));
  }

  /** The latest tickets that have left it, which an older list of tickets may still hold. */
  settled(): number[] {
    const tickets = this.read<number[]>("settled");
    return Array.isArray(tickets) ? tickets : [];
  }

  isAnswered(ticket: number): boolean {
    return Boolean(this.read(ticket)) || this.settled().includes(ticket);
  }

  /** Keep an answer, unless its ticket has one. */
  put(answer: Answer): boolean {
    if (this.isAnswered(answer.ticket)) return false;
    this.write(answer.ticket, { order: (this.letters().at(-1)?.order ?? 0) + 1, answer });
    return true;
  }

  /** Let go of an answer that the server has taken, or refused for good. */
  settle(ticket: number): void {
    this.write("settled", [...this.settled(), ticket].slice(-REMEMBERED));
    this.storage.removeItem(this.prefix + ticket);
    this.spilled.delete(this.prefix + ticket);
  }

  /** Allow tickets again, as when a project was restored and deals the same numbers. */
  reopen(tickets: number[]): void {
    const kept = this.settled().filter((ticket) => !tickets.includes(ticket));
    if (tickets.length) this.write("settled", kept);
  }
}
