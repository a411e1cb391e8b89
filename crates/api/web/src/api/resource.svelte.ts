/** A value from the server that keeps its last state while a newer one loads. */
export class Resource<T> {
  value = $state.raw<T>();
  error = $state<string>();

  #request: AbortController | undefined;

  /** Forgets the value, and cancels its load. */
  clear() {
    this.#request?.abort();
    this.value = this.error = undefined;
  }

  /** Runs `fetch`, cancelling the load before it. */
  async load(fetch: (signal: AbortSignal) => Promise<T>): Promise<void> {
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    try {
      const value = await fetch(signal);
      if (signal.aborted) return;
      this.value = value;
      this.error = undefined;
    } catch (error) {
      if (!signal.aborted) this.error = (error as Error).message;
    }
  }
}
