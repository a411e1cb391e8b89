import { api, body, type Job } from '../api/client';
import { Resource } from '../api/resource.svelte';
import { toast } from '../ui/toast.svelte';

const KEPT_OF_A_KIND = 20;

export const isActive = ({ state }: Job) => state === 'queued' || state === 'running';

/** Newest first, and as many of each kind as the server keeps. */
function latest(all: Job[]): Job[] {
  const ended: Record<string, number> = {};
  const kept = ({ kind }: Job) => (ended[kind] = (ended[kind] ?? 0) + 1) <= KEPT_OF_A_KIND;
  return all.sort((a, b) => b.id - a.id).filter((job) => isActive(job) || kept(job));
}

/** The server's jobs, newest first, kept current by its events. */
class Jobs {
  readonly #listing = new Resource<Job[]>();
  /** Summaries that have arrived since the listing was asked for, and so are at least as new. */
  #updates = $state.raw<Record<number, Job>>({});
  /** The job that the user last started, whose ending they are told of. */
  #awaited: { id: number; onEnd: (job: Job) => void } | undefined;
  #waiting: { id: number; resolve: (job: Job) => void }[] = [];

  readonly list = $derived.by(() => {
    const listed = this.#listing.value?.filter(({ id }) => !this.#updates[id]) ?? [];
    return latest([...listed, ...Object.values(this.#updates)]);
  });
  readonly active = $derived(this.list.filter(isActive));
  readonly scanning = $derived(this.active.some(({ kind }) => kind === 'scan'));
  /** When a job last ended: whatever jobs change is read again when this does. */
  readonly lastEnd = $derived(Math.max(0, ...this.list.map((job) => job.finished_at ?? 0)));
  readonly loaded = $derived(this.#listing.value !== undefined);
  readonly error = $derived(this.#listing.error);

  readonly reload = async () => {
    if (this.loaded) this.#listing.value = this.list;
    this.#updates = {};
    await this.#listing.load(
      async (signal) => (await body(api.GET('/api/v1/jobs', { signal }))).items,
    );
    // A job may have ended while the stream was closed.
    for (const job of this.list) this.#settle(job);
  };

  update(job: Job) {
    const kept = latest(Object.values(this.#updates)).map((known) => [known.id, known]);
    this.#updates = { ...Object.fromEntries(kept), [job.id]: job };
    this.#settle(job);
    if (job.id !== this.#awaited?.id || isActive(job)) return;
    this.#awaited.onEnd(job);
    this.#awaited = undefined;
  }

  /** Adds a job from the answer that started it, unless its events have overtaken that. */
  announce(job: Job, onEnd = (ended: Job) => toast.show(ended.status_line)) {
    this.#awaited = { id: job.id, onEnd };
    this.update(this.list.find(({ id }) => id === job.id) ?? job);
  }

  /** Adds a job from the answer that started it, and gives it as it ends. */
  ended(job: Job): Promise<Job> {
    return new Promise((resolve) => {
      this.#waiting.push({ id: job.id, resolve });
      this.update((isActive(job) && this.list.find(({ id }) => id === job.id)) || job);
    });
  }

  #settle(job: Job) {
    if (isActive(job)) return;
    for (const { id, resolve } of this.#waiting) if (id === job.id) resolve(job);
    this.#waiting = this.#waiting.filter(({ id }) => id !== job.id);
  }

  /** A job of one of these kinds that is running or waiting. */
  underway(...kinds: string[]): Job | undefined {
    return this.active.findLast(({ kind }) => kinds.includes(kind));
  }

  /** Follows the job that a request starts, and says how it ends or why it was refused. */
  start(request: Promise<Job>) {
    toast.reportFailure(request.then((job) => this.announce(job)));
  }

  scan() {
    this.start(body(api.POST('/api/v1/scan')));
  }

  cancel(id: number) {
    toast.reportFailure(body(api.POST('/api/v1/jobs/{id}/cancel', { params: { path: { id } } })));
  }
}

export const jobs = new Jobs();
