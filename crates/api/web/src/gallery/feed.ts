import { Pages, type Page } from './pages';

export type FetchPage<T> = (
  request: { cursor?: string; limit: number },
  signal: AbortSignal,
) => Promise<Page<T>>;

export interface FeedState<T> {
  items: readonly T[];
  total: number;
  /** Grows when `items` is replaced. Within one edition, items are only ever appended. */
  edition: number;
  /** Grows when another list is opened. Zero until the first has arrived. */
  opened: number;
  more: boolean;
  /** A list has been asked for, and `items` still belongs to the one before. */
  opening: boolean;
  /** The library changed while the list was held still. */
  stale: boolean;
  /** How many items have arrived at its start meanwhile. */
  unseen: number;
  error?: string;
}

const MIN_PAGE = 200;
const MAX_PAGE = 1000;

/** A list that is loaded page by page. Its requests run one at a time, in the order asked. */
export class Feed<T extends { id: number }> {
  state: FeedState<T> = {
    items: [],
    total: 0,
    edition: 0,
    opened: 0,
    more: false,
    opening: true,
    stale: false,
    unseen: 0,
  };

  readonly #onChange: (state: FeedState<T>) => void;
  #fetch: FetchPage<T> | undefined;
  #requests = new AbortController();
  #queue = Promise.resolve();
  #loaded = new Pages<T>();
  #totalWhenLoaded = 0;

  constructor(onChange: (state: FeedState<T>) => void) {
    this.#onChange = onChange;
  }

  /**
   * Switches to another list, cancelling all requests for the present one, whose items stay until
   * the new ones arrive. With `place`, loads as far as that item, which new files may have pushed on.
   */
  open(fetch: FetchPage<T>, place?: { id: number; index: number }): Promise<void> {
    this.close();
    this.#fetch = fetch;
    this.#set({ opening: true, error: undefined });
    return this.#enqueue(async (signal) => {
      const pages = await this.#loadStart((place?.index ?? 0) + MIN_PAGE, signal);
      if (place && pages.next && !pages.has(place.id)) {
        await this.#loadNext(pages, MAX_PAGE, signal);
      }
      this.#replace(pages, { opening: false, opened: this.state.opened + 1 });
    });
  }

  close() {
    this.#requests.abort();
    this.#requests = new AbortController();
    this.#queue = Promise.resolve();
  }

  /** Loads until there are `count` items or no more. Pages grow with the list. */
  reach(count: number): Promise<void> {
    return this.#enqueue(async (signal) => {
      const pages = this.#loaded;
      while (pages.next && pages.items.length < count && !this.state.opening && !this.state.error) {
        await this.#loadNext(pages, pages.items.length, signal);
        this.#set({ items: pages.items, more: Boolean(pages.next) });
      }
    });
  }

  /**
   * Catches up with the library. `visible` says how many items are on screen if the list may be
   * replaced, and gives nothing if it must hold still; then arrivals are only counted, apart from
   * those that continue its end.
   */
  refresh(visible: () => number | undefined): Promise<void> {
    return this.#enqueue(async (signal) => {
      if (this.state.opening) return;
      const head = await this.#loadStart(visible() ?? 1, signal);
      // The user may have scrolled while that loaded.
      if (visible() !== undefined) return this.#replace(head);
      const pages = this.#loaded;
      if (!pages.next && head.total > pages.items.length) {
        await pages.reloadLast((cursor) => this.#page(cursor, MAX_PAGE, signal));
      }
      this.#set({
        items: pages.items,
        more: Boolean(pages.next),
        total: head.total,
        stale: true,
        unseen: this.#arrivalsIn(head),
        error: undefined,
      });
    });
  }

  /**
   * Fetches the items at `indexes` again, for whoever watches the answers, and leaves the list as
   * it is. Gives those that are no longer near their place.
   */
  async revisit(indexes: number[]): Promise<T[]> {
    let lost: T[] = [];
    await this.#enqueue(async (signal) => {
      if (indexes.length === 0 || this.state.opening) return;
      const loaded = this.#loaded;
      const start = loaded.startOf(Math.min(...indexes));
      const pushedBy = start.cursor ? 0 : Math.min(this.state.unseen, MAX_PAGE);
      const count = Math.max(...indexes) + 1 - start.index + pushedBy;
      const again = await this.#loadStart(count, signal, start.cursor);
      lost = indexes
        .flatMap((index) => loaded.items[index] ?? [])
        .filter(({ id }) => !again.has(id));
    });
    return lost;
  }

  /** What a first scan adds further down is not counted: scrolling on leads to it. */
  #arrivalsIn(head: Pages<T>): number {
    const known = ({ id }: T) => this.#loaded.has(id);
    const lastKnown = head.items.findLastIndex(known);
    if (lastKnown < 0) return Math.max(head.items.length, head.total - this.#totalWhenLoaded);
    return head.items.slice(0, lastKnown).filter((item) => !known(item)).length;
  }

  async #loadStart(count: number, signal: AbortSignal, cursor?: string): Promise<Pages<T>> {
    const pages = new Pages<T>();
    pages.next = cursor;
    do await this.#loadNext(pages, count - pages.items.length, signal);
    while (pages.next && pages.items.length < count);
    return pages;
  }

  async #loadNext(pages: Pages<T>, wanted: number, signal: AbortSignal) {
    pages.add(await this.#page(pages.next, Math.min(Math.max(wanted, MIN_PAGE), MAX_PAGE), signal));
  }

  async #page(cursor: string | undefined, limit: number, signal: AbortSignal): Promise<Page<T>> {
    if (!this.#fetch) throw new Error('No list is open.');
    const page = await this.#fetch({ cursor, limit }, signal);
    signal.throwIfAborted();
    return page;
  }

  #replace(pages: Pages<T>, also: Partial<FeedState<T>> = {}) {
    this.#loaded = pages;
    this.#totalWhenLoaded = pages.total;
    this.#set({
      items: pages.items,
      total: pages.total,
      edition: this.state.edition + 1,
      more: Boolean(pages.next),
      stale: false,
      unseen: 0,
      error: undefined,
      ...also,
    });
  }

  #enqueue(task: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = this.#requests;
    return (this.#queue = this.#queue
      .then(() => (signal.aborted ? undefined : task(signal)))
      .catch((error: Error) => {
        if (!signal.aborted) this.#set({ error: error.message });
      }));
  }

  #set(change: Partial<FeedState<T>>) {
    this.state = { ...this.state, ...change };
    this.#onChange(this.state);
  }
}
