import { onDestroy } from 'svelte';
import { jobs } from '../../activity/jobs.svelte';
import { ApiError, type Job } from '../../api/client';
import { toast } from '../../ui/toast.svelte';

/** A job that a dialog starts and waits for, so that a failure is shown where it can be retried. */
export class Attempt {
  busy = $state(false);
  failure = $state.raw<Error>();

  #id = $state<number>();
  #closed = false;

  readonly job = $derived(jobs.active.find(({ id }) => id === this.#id));

  constructor() {
    onDestroy(() => (this.#closed = true));
  }

  /** Gives the job if it finishes. */
  async run(request: Promise<Job>): Promise<Job | undefined> {
    [this.busy, this.failure] = [true, undefined];
    try {
      const started = await request;
      this.#id = started.id;
      const job = await jobs.ended(started);
      if (job.state === 'finished') return job;
      throw new ApiError(job.status_line, { code: job.error_code as never });
    } catch (failure) {
      this.failure = failure as Error;
      if (this.#closed) toast.show(this.failure.message);
    } finally {
      this.busy = false;
    }
  }
}
