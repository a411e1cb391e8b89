import { element, iconButton } from '../dom.js';
import { Completion, suggestCategories, suggestTags } from './completion.js';
import { showWidget } from './inputs.js';

/** @import { Inputs } from './inputs.js' */

/** The category and the tags, in fields that complete them. They stand in for the node's rows. */
export class Labels {
  #inputs;
  #fields;
  #sockets;

  /**
   * @param {Inputs} inputs
   * @param {() => void} onresize Called when rows have come or gone.
   */
  constructor(inputs, onresize) {
    this.#inputs = inputs;
    this.#fields = [
      this.#field('category', 'Category', suggestCategories),
      this.#field('tags', 'Tags', suggestTags),
    ];
    this.#sockets = iconButton('link', 'Show the sockets for category and tags', () => {
      this.#sockets.ariaPressed = String(this.#sockets.ariaPressed !== 'true');
      this.update();
      onresize();
    });
    const fields = this.#fields.map(({ field }) => field);
    this.element = element('div', { className: 'pt pt-labels' }, ...fields, this.#sockets);
  }

  /** Follows the node's values and wires. */
  update() {
    for (const { name, label, field } of this.#fields) {
      const wired = this.#inputs.wired(name);
      const value = wired ? '' : this.#inputs.value(name);
      if (field.value !== value) field.value = value;
      field.disabled = wired;
      field.placeholder = wired ? `${label}: wired` : label;
      showWidget(this.#inputs.widget(name), wired || this.#sockets.ariaPressed === 'true');
    }
  }

  close() {
    for (const { completion } of this.#fields) completion.close();
  }

  /**
   * @param {string} name
   * @param {string} label
   * @param {import('./completion.js').Suggest} suggest
   */
  #field(name, label, suggest) {
    const field = element('input', { ariaLabel: label });
    field.oninput = () => this.#inputs.set({ [name]: field.value });
    return { name, label, field, completion: new Completion(field, suggest) };
  }
}
