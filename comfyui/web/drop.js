import { openWorkflow } from './send/open.js';
import { messageOf, serverUrl } from './server.js';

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
  await openWorkflow(app, { image: id, name: name.replace(/\.\w+$/, '') });
}
