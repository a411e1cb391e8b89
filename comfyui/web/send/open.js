import { request, ServerError } from '../server.js';
import { recordEdits } from './canvas.js';

/** @import { Editor, Opening } from './types' */

/**
 * Opens an image's workflow, or else its API graph, in a new workflow tab.
 * @param {import('../comfy').App} comfy
 * @param {Opening} opening
 */
export async function openWorkflow(comfy, { image, name }) {
  const app = /** @type {Editor} */ (comfy);
  const workflow = await stored(image, 'workflow');
  const graph = workflow ? undefined : await stored(image, 'graph');
  recordEdits(app);
  const title = freeTitle(app, name);
  if (workflow) {
    await app.loadGraphData(workflow, true, true, title);
  } else if (graph) {
    refuseMissingNodes(graph);
    await app.loadApiJson(graph, title);
  } else {
    throw new Error(`${name} holds neither a workflow nor an API graph.`);
  }
}

/**
 * Given the name of a workflow that it knows, the editor would load into that one's tab.
 * @param {Editor} app
 * @param {string} name
 */
function freeTitle(app, name) {
  const taken = new Set(app.extensionManager.workflow.workflows.map(({ filename }) => filename));
  let title = name;
  for (let count = 2; taken.has(title); count++) title = `${name} (${count})`;
  return title;
}

/**
 * The editor opens no such graph, and would not tell its caller so.
 * @param {object} graph
 */
function refuseMissingNodes(graph) {
  const known = Reflect.get(window, 'LiteGraph').registered_node_types;
  const classes = new Set(Object.values(graph).map((node) => node.class_type));
  const missing = [...classes].filter((name) => !known[name]);
  if (missing.length) throw new Error(`ComfyUI lacks these nodes: ${missing.join(', ')}.`);
}

/**
 * @param {number} image
 * @param {'workflow' | 'graph'} role
 * @returns {Promise<object | undefined>} Nothing if the image has no such document.
 */
async function stored(image, role) {
  try {
    const text = await (await request(`/api/v1/images/${Number(image)}/${role}`)).text();
    // Python writes numbers that JSON does not have. Strings are matched so as to be kept.
    const tokens = /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g;
    return JSON.parse(text.replace(tokens, (_, string) => string ?? 'null'));
  } catch (error) {
    if (error instanceof ServerError && error.status === 404) return undefined;
    throw error;
  }
}
