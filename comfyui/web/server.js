/**
 * The address of a path of Promptarium's. This file is served at
 * `<prefix>/extensions/<pack>/`, so going by its own address keeps any prefix.
 * @param {string} path Starts with `/`.
 */
export function serverUrl(path) {
  return new URL(`../../promptarium${path}`, import.meta.url).href;
}

/** A failed request, with a message that can be shown. */
export class ServerError extends Error {
  /**
   * @param {string} message
   * @param {number} [status] None if there was no answer.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * A successful answer. Anything else throws a `ServerError`.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const answer = await fetch(serverUrl(path), options).catch(() => {
    throw new ServerError('ComfyUI cannot be reached.');
  });
  if (answer.ok) return answer;
  const refusal = await answer.json().catch(() => undefined);
  throw new ServerError(refusal?.message ?? `The server answered ${answer.status}.`, answer.status);
}

/**
 * Reads a route of the API.
 * @template T
 * @param {string} path Below `/api/v1`.
 * @param {Record<string, string>} params
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function get(path, params, signal) {
  return (await request(`/api/v1${path}?${new URLSearchParams(params)}`, { signal })).json();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Lets only the latest of a series of requests go on. */
export class Latest {
  #current = new AbortController();

  /** Cancels the request before, and gives the signal for the next. */
  next() {
    this.#current.abort();
    this.#current = new AbortController();
    return this.#current.signal;
  }
}
