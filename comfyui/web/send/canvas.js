/** @import { Widget } from '../comfy' */
/** @import { Editor, Graph, GraphNode } from './types' */

/**
 * Numbers objects in the order that they are first seen.
 * @returns {(thing: object) => number}
 */
export function numbering() {
  const numbers = new WeakMap();
  let count = 0;
  return (thing) => numbers.get(thing) ?? numbers.set(thing, ++count).get(thing);
}

const workflowNumber = numbering();

/**
 * Tells the workflow on show from any other that this tab has shown, even one of the same name.
 * @param {Editor} app
 */
export function currentWorkflow(app) {
  return workflowNumber(app.extensionManager.workflow.activeWorkflow ?? app);
}

/**
 * The node with an id of the API graph. The id `10:3` is node 3 within the subgraph node 10.
 * @param {Editor} app
 * @param {string} id
 * @returns {{ node: GraphNode, around: GraphNode[] } | undefined} `around` starts at the outermost.
 */
export function locate(app, id) {
  /** @type {GraphNode[]} */
  const around = [];
  /** @type {Graph | undefined} */
  let graph = app.graph;
  for (const part of id.split(':')) {
    /** @type {GraphNode | null | undefined} */
    const node = graph?.getNodeById(part);
    if (!node) return undefined;
    around.push(node);
    graph = node.subgraph;
  }
  const node = around.pop();
  return node && { node, around };
}

/**
 * The text box whose value an input takes: its own, or the one that a subgraph shows on its outside.
 * @param {{ node: GraphNode, around: GraphNode[] }} place
 * @param {string} name
 * @returns {Widget | 'wired' | undefined}
 */
export function textBox({ node, around }, name) {
  const slot = node.inputs.findIndex((input) => input.name === name);
  // A subgraph node's own method of this name answers for its outputs.
  /** @type {GraphNode} */
  const plainNode = Reflect.get(window, 'LiteGraph').LGraphNode.prototype;
  const link = slot < 0 ? null : plainNode.getInputLink.call(node, slot);
  const own = node.widgets?.find((widget) => widget.name === name);
  if (!link) return own;
  const outer = around.at(-1);
  if (!outer || link.origin_id !== outer.subgraph?.inputNode?.id) return 'wired';
  const outerName = outer.inputs[link.origin_slot]?.name ?? '';
  return textBox({ node: outer, around: around.slice(0, -1) }, outerName) ?? own;
}

/**
 * Makes whatever `change` does one step of the editor's undo.
 * @template T
 * @param {Editor} app
 * @param {() => T} change
 */
export function asOneStep(app, change) {
  recordEdits(app);
  app.canvas.emitBeforeChange();
  try {
    return change();
  } finally {
    app.canvas.emitAfterChange();
  }
}

/**
 * Has the editor note edits that it has not seen yet, such as text that is still being typed.
 * @param {Pick<Editor, 'canvas'>} app
 */
export function recordEdits(app) {
  app.canvas.emitBeforeChange();
  app.canvas.emitAfterChange();
}
