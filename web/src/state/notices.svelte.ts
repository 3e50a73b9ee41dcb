/** Short messages that pass; an error stays longer. */
import { ApiError } from "../lib/api";

export interface Notice {
  text: string;
  details: string[];
  error: boolean;
}

class Notices {
  shown = $state.raw<Notice[]>([]);

  say(text: string, details: string[] = [], error = false): void {
    const notice = { text, details, error };
    const lasting = this.shown.filter(
      (other) => (other.error || other.details.length) && other.text !== text,
    );
    this.shown = [...lasting.slice(-2), notice];
    if (!details.length) setTimeout(() => this.dismiss(notice), error ? 12_000 : 3000);
  }

  dismiss(notice: Notice): void {
    this.shown = this.shown.filter((other) => other !== notice);
  }

  fail = (error: unknown): void => {
    if (!(error instanceof ApiError)) console.error(error);
    this.say((error as Error).message, [], true);
  };
}

export const notices = new Notices();
