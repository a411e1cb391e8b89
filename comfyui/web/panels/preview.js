import { counted, element, iconButton, uniqueId } from '../dom.js';
import { get, messageOf, serverUrl } from '../server.js';
import { fitsTagList } from './completion.js';
import { facts, picture } from './entry.js';

/** @import { Schemas } from '../comfy' */
/** @import { Inputs } from './inputs.js' */

/** One prompt in full. Nothing on the node changes until Use is pressed. */
export class Preview {
  #prompt;
  #inputs;
  #negatives = element('div', { role: 'radiogroup', ariaLabel: 'Negative' });
  #note = element('small', { role: 'status' });
  #use = element('button', { className: 'pt-main' }, 'Use');
  /** @type {string | undefined} None keeps the node's own. */
  #negative;
  #loading = false;

  /**
   * @param {Schemas['PromptItem']} prompt
   * @param {Inputs} inputs
   * @param {() => void} onclose
   */
  constructor(prompt, inputs, onclose) {
    this.#prompt = prompt;
    this.#inputs = inputs;
    const paired = Boolean(inputs.widget('negative_text'));
    const address = serverUrl(`/#/library?prompt=${prompt.id}`);
    this.element = element(
      'div',
      { className: 'pt-preview', role: 'group', ariaLabel: 'Preview', tabIndex: -1 },
      element(
        'div',
        { className: 'pt-scroll' },
        element('div', { className: 'pt-pictures' }, ...prompt.previews.map(picture)),
        prompt.title && element('strong', {}, prompt.title),
        element('p', { className: 'pt-positive' }, prompt.text),
        facts(prompt),
        prompt.notes && element('p', { className: 'pt-notes' }, prompt.notes),
        paired && this.#negatives,
      ),
      element(
        'div',
        { className: 'pt-bar' },
        iconButton('arrow-left', 'Back to the list', onclose),
        iconButton('external-link', 'Open in Promptarium', () => open(address)),
        this.#note,
        this.#use,
      ),
    );

    this.#use.onclick = () => {
      const { text, category, tags } = prompt;
      const labels = inputs.wired('text')
        ? {}
        : { category, tags: tags.filter(fitsTagList).join(', ') };
      inputs.load({ text, negative_text: this.#negative, ...labels });
      onclose();
    };
    this.element.onkeydown = (event) => {
      if (event.key === 'Escape') onclose();
      else if (event.key === 'Enter' && !(event.target instanceof HTMLButtonElement)) {
        if (!event.ctrlKey && !event.metaKey && !event.repeat) this.#use.click();
      }
    };
    if (paired) void this.#loadNegatives();
    this.update();
  }

  /** Says what the node's wires keep from being loaded. */
  update() {
    const [positive, negative] = [this.#inputs.wired('text'), this.#inputs.wired('negative_text')];
    const wired = [positive && 'text', negative && 'negative'].filter(Boolean);
    const loadsNegative = this.#negative !== undefined && !negative;
    this.#use.disabled = this.#loading || (positive && !loadsNegative);
    this.#negatives.hidden = negative;
    this.#note.textContent =
      wired.length > 0 ? `Wired, so left alone: ${wired.join(' and ')}` : null;
  }

  async #loadNegatives() {
    this.#loading = true;
    try {
      /** @type {Schemas['PromptDetail']} */
      const { variants } = await get(`/prompts/${this.#prompt.id}`, {});
      this.#offer(variants.toSorted((a, b) => b.uses - a.uses || b.images - a.images));
    } catch (error) {
      this.#negatives.append(`Its negatives could not be loaded. ${messageOf(error)}`);
    }
    this.#loading = false;
    this.update();
  }

  /** @param {Schemas['Variant'][]} variants The first is chosen. */
  #offer(variants) {
    const name = uniqueId();
    const choices = [...variants, undefined].map((variant, index) => {
      const onchange = () => {
        this.#negative = variant?.negative;
        this.update();
      };
      const words = variant ? variant.negative || 'An empty negative' : 'Keep the node’s negative';
      return element(
        'label',
        { className: variant?.negative ? 'pt-negative' : '' },
        element('input', { type: 'radio', name, checked: index === 0, onchange }),
        element('span', {}, variant?.title && element('strong', {}, `${variant.title} `), words),
        variant && variant.images > 0 && element('small', {}, counted(variant.images, 'image')),
      );
    });
    this.#negative = variants[0]?.negative;
    this.#negatives.append(...choices);
    // The arrow keys then choose among them.
    if (document.activeElement === this.element) {
      this.#negatives.querySelector('input')?.focus({ preventScroll: true });
    }
  }
}
