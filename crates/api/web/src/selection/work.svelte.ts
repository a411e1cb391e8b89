import { jobs } from '../activity/jobs.svelte';
import type { Job } from '../api/client';
import { live } from '../api/live.svelte';

/** The bulk jobs that this tab has started. */
class Work {
  #ids = $state.raw<number[]>([]);
  /** The last one that left files worth naming, until that is dismissed. */
  troubled = $state.raw<Job>();

  readonly running = $derived(jobs.active.filter(({ id }) => this.#ids.includes(id)));

  /** Shows a job's progress until it ends. */
  async follow(job: Job): Promise<Job> {
    this.#ids = [...this.#ids, job.id];
    const ended = await jobs.ended(job);
    this.#ids = this.#ids.filter((id) => id !== job.id);
    if (failures(ended) > 0 || ended.counters.renamed) this.troubled = ended;
    live.changes++;
    return ended;
  }

  /** Cancels a job if it is still running, as undoing it must. */
  stop({ id }: Job) {
    if (this.running.some((job) => job.id === id)) jobs.cancel(id);
  }
}

export const failures = ({ counters }: Job) => counters.failed ?? counters.errors ?? 0;

export const work = new Work();
