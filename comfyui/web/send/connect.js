import { messageOf, serverUrl } from '../server.js';
import { openWorkflow } from './open.js';
import { survey } from './survey.js';
import { Refusal, write } from './write.js';

/** @import { Editor, Request } from './types' */

/** Of the messages. Both ends refuse any other. */
const VERSION = 1;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;

/**
 * Makes this tab a canvas that prompts can be sent to, for as long as it is open.
 *
 * All work starts from a message on the socket and uses no timer, which a hidden tab would slow.
 * @param {import('../comfy').App} app
 */
export function connectSend(app) {
  const tab = crypto.getRandomValues(new Uint32Array(4)).join('x');
  // The workspace in the sidebar reads this, to prefer the tab around it.
  document.documentElement.dataset.promptariumCanvas = tab;
  // Browsers do not freeze a tab that holds a lock. Plain http from another machine has no locks.
  void navigator.locks?.request(`promptarium-${tab}`, () => new Promise(() => {}));

  let delay = FIRST_RETRY_MS;
  function connect() {
    const url = serverUrl(`/api/v1/canvases/socket?tab=${tab}`).replace(/^http/, 'ws');
    const socket = new WebSocket(url);
    socket.onopen = () => (delay = FIRST_RETRY_MS);
    socket.onmessage = async ({ data }) => {
      socket.send(await answer(/** @type {Editor} */ (app), JSON.parse(data)));
    };
    socket.onclose = () => {
      setTimeout(connect, delay);
      delay = Math.min(delay * 1.5, LAST_RETRY_MS);
    };
  }
  connect();
}

/**
 * @param {Editor} app
 * @param {{ version: number, id: number, request: Request }} message
 */
async function answer(app, { version, id, request }) {
  /** @param {object} outcome */
  const reply = (outcome) => JSON.stringify({ version: VERSION, id, ...outcome });
  // The server sees from the version what is wrong.
  if (version !== VERSION) return reply({});
  try {
    return reply({ result: await perform(app, request) });
  } catch (error) {
    const kind = error instanceof Refusal ? error.kind : 'failed';
    return reply({ error: { kind, message: messageOf(error) } });
  }
}

/**
 * @param {Editor} app
 * @param {Request} request
 */
function perform(app, request) {
  switch (request.type) {
    case 'survey':
      return survey(app);
    case 'write':
      return write(app, request);
    case 'open':
      return openWorkflow(app, request);
  }
}
