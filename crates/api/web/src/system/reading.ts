import { jobs } from '../activity/jobs.svelte';
import { live } from '../api/live.svelte';
import { paced } from '../api/pace';
import { Resource } from '../api/resource.svelte';
import { watch } from '../api/watch.svelte';

const REST_MS = 1000;

/** Something that the server reports, and the way to ask for it. */
export class Reading<T> extends Resource<T> {
  readonly reload: () => void;

  constructor(fetch: (signal: AbortSignal) => Promise<T>) {
    super();
    this.reload = paced(REST_MS, () => this.load(fetch));
  }

  /** Reads now, and again when a job ends or `also` changes. Call it in a component. */
  follow(also?: () => unknown): this {
    watch(() => [jobs.lastEnd, live.connections, also?.()].join(), this.reload);
    return this;
  }
}
