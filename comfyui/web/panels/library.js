import { counted, element, iconButton, uniqueId } from '../dom.js';
import { get, Latest, messageOf, serverUrl } from '../server.js';
import { Completion, markChosen, suggestTerms } from './completion.js';
import { row } from './entry.js';
import { Preview } from './preview.js';

/** @import { Schemas } from '../comfy' */
/** @import { Inputs } from './inputs.js' */

const PAGE = '30';
const RETRY_MS = 3000;
const SORTS = {
  newest: 'Newest',
  'last-used': 'Last used',
  uses: 'Most used',
  rating: 'Best rated',
  name: 'A to Z',
};

/** The search field and the prompts that it finds. It asks the server only while it is in view. */
export class Library {
  search = element('input', { ariaLabel: 'Search the library', placeholder: 'Search the library' });

  #inputs;
  #completion = new Completion(this.search, suggestTerms);
  #sort = element('select', { ariaLabel: 'Order' });
  #rows = element('div', { role: 'listbox', ariaLabel: 'Prompts', id: uniqueId() });
  #state = element('div', { className: 'pt-state', role: 'status' });
  #list = element('div', { className: 'pt-scroll' }, this.#rows, this.#state);
  #body = element('div', { className: 'pt-body' }, this.#list);
  #latest = new Latest();
  #loaded = Promise.resolve();
  /** @type {Schemas['PromptItem'][]} */
  #prompts = [];
  /** @type {string | null} */
  #cursor = null;
  #chosen = -1;
  /** @type {Preview | undefined} */
  #preview;
  #inView = false;
  #stale = true;

  /** @param {Inputs} inputs */
  constructor(inputs) {
    this.#inputs = inputs;
    this.#sort.append(...Object.entries(SORTS).map(([value, label]) => new Option(label, value)));
    const workspace = iconButton('external-link', 'Open the library in a browser tab', () =>
      open(serverUrl(`/#/library?${new URLSearchParams({ q: this.search.value })}`)),
    );
    const bar = element('div', { className: 'pt-bar' }, this.search, this.#sort, workspace);
    const properties = { className: 'pt-library', role: 'region', ariaLabel: 'Library' };
    this.element = element('div', properties, bar, this.#body);

    this.search.oninput = this.#sort.onchange = () => this.#reload();
    this.search.onfocus = (event) => {
      // Prompts may have been edited elsewhere, but coming back from a preview keeps the place.
      if (!this.element.contains(/** @type {Node | null} */ (event.relatedTarget))) this.refresh();
    };
    bar.onkeydown = (event) => event.target === this.search && this.#press(event);
    this.#list.onscroll = () => this.#loadMore();
    new IntersectionObserver((changes) => {
      this.#inView = Boolean(changes.at(-1)?.isIntersecting);
      if (this.#inView && this.#stale) this.#reload();
    }).observe(this.element);
  }

  /** Catches up with the library, unless the user is in the middle of the list. */
  refresh() {
    if (this.#preview || this.#list.scrollTop > 0) return;
    if (this.#inView) this.#reload();
    else this.#stale = true;
  }

  /** Follows the node's wires. */
  update() {
    this.#preview?.update();
  }

  close() {
    this.#completion.close();
  }

  #reload() {
    this.#stale = false;
    this.#closePreview();
    this.#loaded = this.#load(null);
  }

  #loadMore() {
    const { scrollTop, scrollHeight, clientHeight } = this.#list;
    if (this.#cursor && scrollHeight - scrollTop < 3 * clientHeight) void this.#load(this.#cursor);
  }

  /** @param {string | null} cursor */
  async #load(cursor) {
    const [signal, q] = [this.#latest.next(), this.search.value];
    const params = { q, sort: this.#sort.value, limit: PAGE, ...(cursor && { cursor }) };
    this.#cursor = null;
    if (this.#prompts.length === 0 && !this.#state.hasChildNodes()) this.#say('', 'Loading…');
    try {
      /** @type {Schemas['PromptList']} */
      const page = await get('/prompts', params, signal);
      if (signal.aborted) return;
      if (!cursor) this.#clear();
      this.#append(page.items);
      this.#cursor = page.next_cursor;
      if (page.total > 0) this.#say('', counted(page.total, 'prompt'));
      else if (q.trim()) this.#say('No prompt matches', 'Try fewer or shorter words.');
      else this.#say('No prompts yet', 'Every prompt that you run is kept here.');
    } catch (error) {
      if (signal.aborted) return;
      this.#clear();
      this.#say('The library is not available', messageOf(error), 'The node runs without it.');
      setTimeout(() => signal.aborted || this.refresh(), RETRY_MS);
    }
  }

  #clear() {
    this.#prompts = [];
    this.#rows.replaceChildren();
    this.#list.scrollTop = 0;
    this.#choose(-1);
  }

  /** @param {Schemas['PromptItem'][]} prompts */
  #append(prompts) {
    for (const prompt of prompts) {
      const index = this.#prompts.push(prompt) - 1;
      this.#rows.append(row(prompt, () => this.#open(index)));
    }
  }

  /**
   * @param {string} title
   * @param {...string} lines
   */
  #say(title, ...lines) {
    const sentences = lines.map((line) => element('span', {}, line));
    this.#state.replaceChildren(title && element('strong', {}, title), ...sentences);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // A quick key waits for the answer to what was typed before it.
    if (step) void this.#loaded.then(() => this.#choose(Math.max(0, this.#chosen + step)));
    else if (event.key === 'Enter') void this.#loaded.then(() => this.#open(this.#chosen));
    else if (event.key === 'Escape') {
      this.search.value = '';
      this.search.dispatchEvent(new Event('input'));
    } else return;
    event.preventDefault();
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = Math.min(index, this.#prompts.length - 1);
    markChosen(this.search, this.#rows, this.#chosen);
    const chosen = this.#rows.children[this.#chosen];
    if (!(chosen instanceof HTMLElement)) return;
    // `scrollIntoView` would also scroll the editor's page, under a node that is partly off it.
    const lowest = chosen.offsetTop + chosen.offsetHeight - this.#list.clientHeight;
    this.#list.scrollTop = Math.min(chosen.offsetTop, Math.max(this.#list.scrollTop, lowest));
  }

  /** @param {number} index With none chosen, the first opens. */
  #open(index) {
    this.#choose(Math.max(0, index));
    const prompt = this.#prompts[this.#chosen];
    if (!prompt) return;
    this.#closePreview();
    this.#preview = new Preview(prompt, this.#inputs, () => {
      this.search.focus({ preventScroll: true });
      this.#closePreview();
    });
    this.#list.inert = true;
    this.#body.append(this.#preview.element);
    this.#preview.element.focus({ preventScroll: true });
  }

  #closePreview() {
    this.#preview?.element.remove();
    this.#preview = undefined;
    this.#list.inert = false;
  }
}
