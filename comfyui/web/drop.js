import { messageOf, request, ServerError, serverUrl } from './server.js';

/** @import { App } from './comfy' */

/** The workspace gives each dragged image this type: `{ root, id, name }` in JSON. */
const IMAGE = 'application/x-promptarium-image';

/**
 * Opens the workflow of an image that is dragged from the workspace onto the editor.
 * @param {App} app
 */
export function acceptImages(app) {
  /** @param {DragEvent} event */
  const ondragover = (event) => event.dataTransfer?.types.includes(IMAGE) && event.preventDefault();

  /** @param {DragEvent} event */
  async function ondrop(event) {
    const dragged = event.dataTransfer?.getData(IMAGE);
    if (!dragged) return;
    // The editor would fetch the card's link, and find only a page there.
    event.preventDefault();
    event.stopImmediatePropagation();
    try {
      await open(app, JSON.parse(dragged));
    } catch (error) {
      const [summary, detail] = ['No workflow was opened', messageOf(error)];
      app.extensionManager.toast.add({ severity: 'warn', summary, detail, life: 8000 });
    }
  }

  addEventListener('dragover', ondragover, true);
  addEventListener('drop', ondrop, true);
}

/**
 * @param {App} app
 * @param {{ root: string, id: number, name: string }} image
 */
async function open(app, { root, id, name }) {
  // An id from a workspace at another address may belong to another library.
  if (root !== serverUrl('/')) throw new Error(`Drag it from the workspace at ${serverUrl('/')}.`);
  const title = name.replace(/\.\w+$/, '');
  const workflow = await stored(id, 'workflow');
  if (workflow) return app.loadGraphData(workflow, true, true, title);
  const graph = await stored(id, 'graph');
  if (graph) return app.loadApiJson(graph, title);
  throw new Error(`${name} holds neither a workflow nor an API graph.`);
}

/**
 * @param {number} id
 * @param {'workflow' | 'graph'} role
 * @returns {Promise<unknown>} Nothing if the image has no such document.
 */
async function stored(id, role) {
  try {
    const text = await (await request(`/api/v1/images/${Number(id)}/${role}`)).text();
    // Python writes numbers that JSON does not have. Strings are matched so as to be kept.
    const tokens = /("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g;
    return JSON.parse(text.replace(tokens, (_, string) => string ?? 'null'));
  } catch (error) {
    if (error instanceof ServerError && error.status === 404) return undefined;
    throw error;
  }
}
