interface Waiter {
  start: () => void;
  urgent: () => boolean;
}

/** Lets a limited number of tasks run at once: the urgent first, otherwise in the order asked. */
export class Turns {
  readonly #limit: number;
  readonly #waiting = new Set<Waiter>();
  readonly #running = new Set<Waiter>();

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Calls `start` when its turn comes. The function returned ends the turn, or the wait for it. */
  take(start: () => void, urgent: () => boolean): () => void {
    const waiter = { start, urgent };
    this.#waiting.add(waiter);
    this.#advanceSoon();
    return () => {
      this.#waiting.delete(waiter);
      if (this.#running.delete(waiter)) this.#advanceSoon();
    };
  }

  // A screenful comes and goes at once; choosing afterwards sees all of it.
  #advanceSoon() {
    queueMicrotask(() => {
      while (this.#running.size < this.#limit) {
        const waiting = [...this.#waiting];
        const next = waiting.find(({ urgent }) => urgent()) ?? waiting[0];
        if (!next) return;
        this.#waiting.delete(next);
        this.#running.add(next);
        next.start();
      }
    });
  }
}
