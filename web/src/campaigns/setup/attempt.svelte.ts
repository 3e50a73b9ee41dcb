/** Something that a form does, which takes time and may be refused. */
import { ApiError, type Schema } from "../../lib/api";
import { outcomeOf } from "./requests";

export class Attempt {
  busy = $state(false);
  error = $state("");
  job = $state.raw<Schema["Job"]>();

  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.busy) return;
    [this.busy, this.error] = [true, ""];
    try {
      await work();
    } catch (failure) {
      if (!(failure instanceof ApiError)) console.error(failure);
      this.error = (failure as Error).message;
    }
    this.busy = false;
  }

  follow = (job: Schema["Job"]) => outcomeOf(job, (running) => (this.job = running));
}
