import { element } from '../dom.js';
import { Inputs, showWidget } from './inputs.js';
import { Labels } from './labels.js';
import { Library } from './library.js';

/** @import { App, DomWidgetOptions, Node } from '../comfy' */

/** @typedef {{ size: [number, number], folds?: boolean, splits?: boolean }} Layout */

/** @type {Map<string | undefined, Layout>} */
const LAYOUTS = new Map([
  ['PromptManager', { size: [600, 610] }],
  ['PromptManagerText', { size: [600, 610] }],
  ['PromptManagerFocused', { size: [440, 300], folds: true }],
  ['PromptManagerSplit', { size: [760, 400], splits: true }],
  ['PromptManagerPair', { size: [760, 480], splits: true }],
]);

/** From this width on, a node that splits has its library beside the editor. */
const WIDE = 620;
const LIBRARY_HEIGHT = 220;
const LABELS_HEIGHT = 34;
const MARGIN = 10;

/**
 * Gives a text node its panel, and leaves any other node alone.
 * @param {App} app
 * @param {Node} node
 */
export function addPanel(app, node) {
  const layout = LAYOUTS.get(node.comfyClass);
  if (layout) new Panel(app, node, layout);
}

/**
 * The labels and the library, as two widgets after the node's own. The editors stay ComfyUI's, so
 * wires, `{a|b}` and other extensions work on them as on any text.
 */
class Panel {
  #node;
  #layout;
  #inputs;
  #labels;
  #library;
  #toggle = element('button', { className: 'pt-toggle' }, 'Library');
  #root;
  #widget;
  #beside = false;

  /**
   * @param {App} app
   * @param {Node} node
   * @param {Layout} layout
   */
  constructor(app, node, layout) {
    this.#node = node;
    this.#layout = layout;
    this.#inputs = new Inputs(app, node);
    this.#labels = new Labels(this.#inputs, () => this.#resize(0));
    this.#library = new Library(this.#inputs);
    this.#root = element('div', { className: 'pt pt-panel' }, this.#library.element);
    if (layout.folds) this.#labels.element.append(this.#toggle);
    this.#toggle.onclick = () => this.#fold();

    const labels = this.#addWidget('promptarium_labels', this.#labels.element, {
      getMinHeight: () => LABELS_HEIGHT,
      getMaxHeight: () => LABELS_HEIGHT,
      onDraw: () => this.#labels.update(),
      margin: 0,
    });
    labels.computeSize = () => [0, LABELS_HEIGHT - 4];
    // Nodes 2.0 stretches the row of any widget that has this method.
    labels.computeLayoutSize = undefined;
    this.#widget = this.#addWidget('promptarium_library', this.#root, {
      getMinHeight: () => (this.#beside ? 0 : LIBRARY_HEIGHT),
      getMaxHeight: () => (this.#beside ? 0 : undefined),
      onDraw: () => this.#placeOnCanvas(),
    });

    this.#follow(app);
    this.#update();
    node.setSize([...layout.size]);
  }

  get #open() {
    return !this.#layout.folds || this.#node.properties.libraryOpen === true;
  }

  /**
   * @param {string} name
   * @param {HTMLElement} content
   * @param {Partial<DomWidgetOptions>} options
   */
  #addWidget(name, content, options) {
    // Plain keys would reach the editor's shortcuts, where Delete removes the node.
    content.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
    };
    content.dataset.captureWheel = 'true';
    // The option keeps it out of the API graph, and the property out of saved workflows.
    const all = { serialize: /** @type {const} */ (false), margin: MARGIN, hideInPanel: true };
    const widget = this.#node.addDOMWidget(name, 'promptarium', content, { ...all, ...options });
    widget.serialize = false;
    return widget;
  }

  /** @param {App} app */
  #follow(app) {
    const node = this.#node;
    after(node, 'onConnectionsChange', () => queueMicrotask(() => this.#update()));
    after(node, 'onConfigure', () => {
      if (!node.properties.searched) this.#library.search.value = this.#inputs.value('search_text');
      this.#update();
    });
    // An input's every change voids ComfyUI's cache, so a search never goes into `search_text`.
    this.#library.search.addEventListener('input', () => {
      if (this.#inputs.value('search_text')) node.properties.searched = true;
    });
    for (const name of ['category', 'tags']) {
      const widget = this.#inputs.widget(name);
      if (widget) after(widget, 'callback', () => this.#labels.update());
    }
    this.#root.addEventListener('click', () => this.#labels.update());

    const sizes = new ResizeObserver(() => this.#update());
    sizes.observe(this.#labels.element);
    // The server hears of a finished run when the editor does, and then has to read it.
    const onrun = () => setTimeout(() => this.#library.refresh(), 1500);
    after(node, 'onAdded', () => app.api.addEventListener('execution_success', onrun));
    after(node, 'onRemoved', () => {
      app.api.removeEventListener('execution_success', onrun);
      this.#labels.close();
      this.#library.close();
    });
  }

  #update() {
    this.#labels.update();
    this.#library.update();
    showWidget(this.#inputs.widget('search_text'), this.#inputs.wired('search_text'));
    showWidget(this.#widget, this.#open);
    this.#toggle.ariaExpanded = String(this.#open);
    if (this.#layout.splits) this.#split();
  }

  #fold() {
    this.#node.properties.libraryOpen = !this.#open;
    this.#update();
    this.#resize(this.#open ? LIBRARY_HEIGHT + 60 : -LIBRARY_HEIGHT - 60);
    if (this.#open) setTimeout(() => this.#library.search.focus({ preventScroll: true }), 100);
  }

  /** @param {number} growth */
  #resize(growth) {
    const [width, height] = [this.#node.size[0], this.#node.size[1]];
    this.#node.setSize([width, Math.max(height + growth, this.#node.computeSize()[1])]);
    this.#node.setDirtyCanvas(true, true);
  }

  /** Halves the node's own rows while it is wide. In Nodes 2.0 the style sheet does the rest. */
  #split() {
    const drawn = this.#root.closest('.lg-node');
    const width = drawn instanceof HTMLElement ? drawn.offsetWidth : this.#node.size[0];
    const was = this.#beside;
    this.#beside = width >= WIDE;
    this.#root.classList.toggle('pt-beside', this.#beside);
    for (const widget of this.#node.widgets) {
      if (widget !== this.#widget) widget.width = this.#beside ? width / 2 : undefined;
    }
    if (drawn instanceof HTMLElement) {
      const editor = drawn.querySelector('.lg-node-widget');
      drawn.style.setProperty('--pt-half', `${width / 2}px`);
      if (editor instanceof HTMLElement)
        drawn.style.setProperty('--pt-top', `${editor.offsetTop}px`);
    }
    if (was && !this.#beside && !drawn) this.#resize(0);
    else if (was !== this.#beside) this.#node.setDirtyCanvas(true, true);
  }

  /** The canvas stacks widgets, so one beside the editor is moved up once they are arranged. */
  #placeOnCanvas() {
    if (this.#layout.splits) this.#split();
    if (!this.#beside) return;
    this.#widget.y = this.#inputs.widget('text')?.y ?? 0;
    this.#widget.computedHeight = this.#node.size[1] - this.#widget.y;
  }
}

/**
 * Adds to one of the callbacks that the editor offers on a node or a widget.
 * @template {string} Name
 * @param {{ [name in Name]?: (...details: unknown[]) => void }} owner
 * @param {Name} name
 * @param {() => void} action
 */
function after(owner, name, action) {
  const before = owner[name];
  owner[name] = function (...details) {
    before?.apply(this, details);
    action();
  };
}
