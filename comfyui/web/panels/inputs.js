/** @import { App, Node, Widget } from '../comfy' */

/** A node's own widgets. They alone hold its values: a panel keeps no copy. */
export class Inputs {
  #app;
  #node;

  /**
   * @param {App} app
   * @param {Node} node
   */
  constructor(app, node) {
    this.#app = app;
    this.#node = node;
  }

  /** @param {string} name */
  widget(name) {
    return this.#node.widgets.find((widget) => widget.name === name);
  }

  /** @param {string} name */
  value(name) {
    return String(this.widget(name)?.value ?? '');
  }

  /** @param {string} name */
  wired(name) {
    const slot = this.#node.inputs.findIndex((input) => input.name === name);
    return Boolean(this.#node.graph) && slot >= 0 && this.#node.isInputConnected(slot);
  }

  /**
   * Sets those of the values whose inputs are not wired.
   * @param {Record<string, string | null | undefined>} values
   */
  set(values) {
    for (const [name, value] of Object.entries(values)) {
      const widget = this.widget(name);
      if (widget && typeof value === 'string' && !this.wired(name)) widget.value = value;
    }
    this.#node.setDirtyCanvas(true, true);
  }

  /**
   * Like `set`, as one step that the editor can undo.
   * @param {Record<string, string | null | undefined>} values
   */
  load(values) {
    this.#app.canvas.emitBeforeChange();
    this.set(values);
    this.#app.canvas.emitAfterChange();
  }
}

/**
 * Shows or hides a widget's row. Its value is saved and sent either way.
 * @param {Widget | undefined} widget
 * @param {boolean} shown
 */
export function showWidget(widget, shown) {
  if (!widget || Boolean(widget.hidden) !== shown) return;
  widget.hidden = widget.options.hidden = !shown;
  // Older front ends keep a hidden widget's row, and add 4 to its height.
  widget.computeSize = shown ? undefined : () => [0, -4];
}
