import { element, uniqueId } from '../dom.js';
import { get, Latest } from '../server.js';

/** @import { Schemas } from '../comfy' */

/**
 * @typedef {object} Suggestion
 * @property {string} label
 * @property {string} hint
 * @property {string} before The field's text up to the caret, once this is taken.
 * @property {string} after The rest of it.
 *
 * @typedef {(text: string, caret: number, signal: AbortSignal) => Promise<Suggestion[]>} Suggest
 */

const SHOWN = 8;

/** A list of suggestions under a field. None is chosen until the user moves to it. */
export class Completion {
  #field;
  #suggest;
  #list = element('div', { className: 'pt pt-suggestions', role: 'listbox', id: uniqueId() });
  #latest = new Latest();
  /** @type {Suggestion[]} */
  #items = [];
  #active = -1;

  /**
   * @param {HTMLInputElement} field
   * @param {Suggest} suggest
   */
  constructor(field, suggest) {
    this.#field = field;
    this.#suggest = suggest;
    Object.assign(field, { role: 'combobox', autocomplete: 'off', spellcheck: false });
    field.setAttribute('aria-controls', this.#list.id);
    field.addEventListener('input', () => void this.#ask());
    field.addEventListener('click', () => void this.#ask());
    field.addEventListener('blur', () => this.close());
    field.addEventListener('keydown', (event) => {
      if (event.isComposing || !this.#press(event.key)) return;
      event.preventDefault();
      event.stopPropagation();
    });
    // The field keeps the focus.
    this.#list.onpointerdown = (event) => event.preventDefault();
    this.close();
  }

  close() {
    this.#latest.next();
    this.#show([]);
  }

  async #ask() {
    const signal = this.#latest.next();
    const { value, selectionStart } = this.#field;
    this.#choose(-1);
    // Typing goes on without suggestions; the list of prompts says what is wrong.
    const items = await this.#suggest(value, selectionStart ?? 0, signal).catch(() => []);
    if (!signal.aborted) this.#show(items.filter((item) => item.before + item.after !== value));
  }

  /** @param {Suggestion[]} items */
  #show(items) {
    this.#items = items;
    this.#field.ariaExpanded = String(items.length > 0);
    this.#list.replaceChildren(
      ...items.map((item) =>
        element(
          'div',
          { role: 'option', id: uniqueId(), onclick: () => this.#take(item) },
          element('span', {}, item.label),
          element('small', {}, item.hint),
        ),
      ),
    );
    this.#choose(-1);
    if (items.length === 0) return this.#list.remove();

    // Outside the node it is neither clipped nor scaled.
    document.body.append(this.#list);
    const { left, top, bottom, width } = this.#field.getBoundingClientRect();
    const height = this.#list.offsetHeight;
    this.#list.style.left = `${left}px`;
    this.#list.style.width = `${width}px`;
    this.#list.style.top = `${bottom + height < innerHeight ? bottom : top - height}px`;
  }

  /** @param {number} index */
  #choose(index) {
    this.#active = index;
    markChosen(this.#field, this.#list, index);
  }

  /**
   * @param {string} key
   * @returns {boolean} Whether the key was meant for the suggestions.
   */
  #press(key) {
    const [count, chosen] = [this.#items.length, this.#items[this.#active]];
    if (count === 0) return false;
    if (key === 'ArrowDown') this.#choose((this.#active + 1) % count);
    else if (key === 'ArrowUp') this.#choose((Math.max(this.#active, 0) + count - 1) % count);
    else if (chosen && (key === 'Enter' || key === 'Tab')) this.#take(chosen);
    else if (key === 'Escape' || key === 'Enter') this.close();
    else return false;
    return true;
  }

  /** @param {Suggestion} item */
  #take({ before, after }) {
    this.#field.value = before + after;
    this.#field.setSelectionRange(before.length, before.length);
    this.close();
    this.#field.dispatchEvent(new Event('input'));
  }
}

/**
 * Marks one option of a list that is steered from a field.
 * @param {HTMLElement} field
 * @param {HTMLElement} list
 * @param {number} index
 */
export function markChosen(field, list, index) {
  list.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
  const option = list.children[index];
  option?.setAttribute('aria-selected', 'true');
  field.setAttribute('aria-activedescendant', option?.id ?? '');
}

/**
 * Terms of the search language.
 * @type {Suggest}
 */
export async function suggestTerms(q, caretIndex, signal) {
  // The server counts characters, where a field counts UTF-16 units.
  const [characters, caret] = [[...q], String([...q.slice(0, caretIndex)].length)];
  /** @type {Schemas['Completions']} */
  const found = await get('/completions', { q, caret, limit: String(SHOWN) }, signal);
  const [before, after] = [characters.slice(0, found.start), characters.slice(found.end)];
  return found.items.map(({ text, value, hint }) => ({
    label: text,
    // The server's counts are of images, which would mislead in a search for prompts.
    hint: hint ?? '',
    before: before.join('') + text + (value !== null && after.length === 0 ? ' ' : ''),
    after: after.join(''),
  }));
}

/** @type {Suggest} */
export async function suggestCategories(text, _caret, signal) {
  const found = await names('/categories', text, [], signal);
  return found.map((name) => ({ ...name, before: name.label, after: '' }));
}

/**
 * The tag at the caret, in a list with commas.
 * @type {Suggest}
 */
export async function suggestTags(text, caret, signal) {
  const tags = text.split(',');
  const at = text.slice(0, caret).split(',').length - 1;
  const found = await names('/tags', tags[at] ?? '', tags.toSpliced(at, 1), signal);
  const [before, after] = [tags.slice(0, at), tags.slice(at + 1)];
  return found
    .filter(({ label }) => fitsTagList(label))
    .map((name) => ({
      ...name,
      before: [...before, `${at > 0 ? ' ' : ''}${name.label}`].join(','),
      after: ['', ...after].join(','),
    }));
}

/**
 * A node splits its tags at commas, so a name that holds one would become two new tags.
 * @param {string} name
 */
export function fitsTagList(name) {
  return !name.includes(',');
}

/**
 * @param {string} path
 * @param {string} typed
 * @param {string[]} taken
 * @param {AbortSignal} signal
 */
async function names(path, typed, taken, signal) {
  const skipped = new Set(taken.map((name) => name.trim().toLowerCase()));
  /** @type {Schemas['List_Name']} */
  const found = await get(path, { q: typed.trim(), limit: String(SHOWN + skipped.size) }, signal);
  return found.items
    .filter(({ name }) => !skipped.has(name.toLowerCase()))
    .slice(0, SHOWN)
    .map(({ name, prompts }) => ({ label: name, hint: prompts ? prompts.toLocaleString() : '' }));
}
