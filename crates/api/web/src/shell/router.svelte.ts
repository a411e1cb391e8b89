import { paced } from '../api/pace';
import type { Anchor } from '../gallery/geometry';

// Safari throws when the history is rewritten more than 100 times in 30 seconds.
const WRITE_REST_MS = 320;

/** What a history entry remembers beside its address. */
interface Memory {
  anchor?: Anchor;
  /** The entry opened something over the one before it, so closing that means going back. */
  overlay?: boolean;
}

/** Keeps the view in the address, as `#/page?name=value`. */
class Router {
  #hash = $state(location.hash);
  #memory: Memory = history.state ?? {};
  #unwritten = false;
  #lastVisit: Record<string, { hash: string; anchor?: Anchor }> = {};

  readonly page = $derived(/^#\/([^?]+)/.exec(this.#hash)?.[1] ?? 'images');
  readonly query = $derived(/\?(.*)/.exec(this.#hash)?.[1] ?? '');

  constructor() {
    addEventListener('popstate', () => {
      this.#unwritten = false;
      this.#memory = history.state ?? {};
      this.#hash = location.hash;
    });
    addEventListener('beforeunload', () => this.#write());
  }

  /** Where this entry was scrolled to. */
  get anchor(): Anchor | undefined {
    return this.#memory.anchor;
  }

  set anchor(anchor: Anchor | undefined) {
    this.replace(this.#hash, { ...this.#memory, anchor });
  }

  push(hash: string, memory: Memory = {}) {
    if (hash === this.#hash) return;
    this.#write();
    this.#lastVisit[this.page] = { hash: this.#hash, anchor: this.anchor };
    this.#memory = memory;
    this.#hash = hash;
    history.pushState(memory, '', hash);
  }

  replace(hash: string, memory = this.#memory) {
    this.#memory = memory;
    this.#hash = hash;
    this.#unwritten = true;
    this.#writeSoon();
  }

  /** Goes to a page as it was left, or to its start if it is the present one. */
  visit(page: string) {
    const last = page === this.page ? undefined : this.#lastVisit[page];
    this.push(last?.hash ?? `#/${page}`, { anchor: last?.anchor });
  }

  /** Closes an overlay; `hash` is the view beneath it. */
  dismiss(hash: string) {
    if (!this.#memory.overlay) return this.replace(hash);
    this.#write();
    this.#memory = { anchor: this.anchor };
    history.back();
  }

  #write() {
    if (this.#unwritten) history.replaceState(this.#memory, '', this.#hash || '#/');
    this.#unwritten = false;
  }

  #writeSoon = paced(WRITE_REST_MS, () => this.#write());
}

export const router = new Router();
