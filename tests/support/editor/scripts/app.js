// As much of ComfyUI's editor as Send meets. A node is its widgets, as text boxes, and its wires.

/** A wire from this node starts at an input of the subgraph around it. */
const SUBGRAPH_INPUT = -10;

class Node {
  constructor(id, { class_type, inputs, _meta, inside }) {
    Object.assign(this, { comfyClass: class_type, title: _meta?.title ?? class_type, wires: {} });
    this.inputs = Object.keys(inputs).map((name) => ({ name }));
    this.widgets = [];
    if (inside) {
      this.subgraph = new Graph(inside, `${id}:`);
      // As in ComfyUI, this gives a wire of the subgraph's output instead.
      this.getInputLink = () => ({ origin_id: `${id}:1`, origin_slot: 0 });
    }
    for (const [name, value] of Object.entries(inputs)) {
      if (Array.isArray(value)) this.wires[name] = value;
      this.widgets.push(textBox(`${id} ${name}`, name, Array.isArray(value) ? '' : value));
    }
  }

  getInputLink(slot) {
    const wire = this.wires[this.inputs[slot].name];
    return wire ? { origin_id: wire[0], origin_slot: wire[1] } : null;
  }
}

function textBox(label, name, value) {
  if (typeof value !== 'string') return { name, value };
  const box = Object.assign(document.createElement('textarea'), { name, value, ariaLabel: label });
  return document.body.appendChild(box);
}

class Graph {
  inputNode = { id: SUBGRAPH_INPUT };

  constructor(nodes, prefix = '') {
    const entries = Object.entries(nodes);
    this.prefix = prefix;
    this.nodes = new Map(entries.map(([id, node]) => [id, new Node(prefix + id, node)]));
  }

  getNodeById(id) {
    return this.nodes.get(String(id));
  }

  setDirtyCanvas() {}

  /** The entries of the API graph, in which a subgraph's nodes have ids such as `10:3`. */
  flatten(outerValues = []) {
    return [...this.nodes].flatMap(([id, node]) => {
      const values = node.widgets.map(({ name, value }) => {
        const [from, slot] = node.wires[name] ?? [];
        if (from === SUBGRAPH_INPUT) return [name, outerValues[slot][1]];
        return [name, from ? [this.prefix + from, slot] : value];
      });
      if (node.subgraph) return node.subgraph.flatten(values);
      const entry = { class_type: node.comfyClass, inputs: Object.fromEntries(values) };
      return [[this.prefix + id, entry]];
    });
  }
}

const workflow = { activeWorkflow: null, workflows: [] };
const snapshot = () => JSON.stringify(app.graph.flatten());
let [recorded, changing] = ['[]', 0];

window.LiteGraph = { LGraphNode: Node, registered_node_types: { KSampler: Node } };

export const app = {
  api: new EventTarget(),
  extensions: [],
  graph: new Graph({}),
  undoSteps: 0,
  extensionManager: { workflow, registerSidebarTab() {}, toast: { add() {} } },
  canvas: {
    emitBeforeChange: () => changing++,
    emitAfterChange() {
      if (--changing || recorded === snapshot()) return;
      recorded = snapshot();
      app.undoSteps++;
    },
  },

  registerExtension: (extension) => app.extensions.push(extension),

  graphToPrompt: async () => ({ output: Object.fromEntries(app.graph.flatten()) }),

  loadApiJson(nodes, filename, source = nodes) {
    document.body.replaceChildren();
    app.graph = new Graph(nodes);
    [recorded, app.undoSteps] = [snapshot(), 0];
    workflow.workflows.push((workflow.activeWorkflow = { filename, source }));
  },

  loadGraphData: async (source, clean, view, filename) => app.loadApiJson({}, filename, source),
};
