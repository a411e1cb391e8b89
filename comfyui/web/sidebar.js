import { element } from './dom.js';
import { messageOf, request, serverUrl } from './server.js';

/** @import { App } from './comfy' */

const RETRY_MS = 3000;

/**
 * Adds the tab that shows the workspace.
 * @param {App} app
 * @returns {() => void} Starts the workspace afresh.
 */
export function addSidebarTab(app) {
  /** @type {Workspace | undefined} */
  let workspace;
  app.extensionManager.registerSidebarTab({
    id: 'promptarium',
    icon: 'pi pi-images',
    title: 'Promptarium',
    label: 'Prompts',
    tooltip: 'Promptarium: your images and prompts',
    type: 'custom',
    render: (/** @type {HTMLElement} */ tab) => (workspace ??= new Workspace()).showIn(tab),
  });
  return () => void workspace?.load();
}

/**
 * The editor throws a tab's content away when it closes, and a frame that leaves the page
 * reloads. So the frame stays in the body, and lies over its place in the tab while there is one.
 */
class Workspace {
  #frame = element('iframe', { title: 'Promptarium', className: 'pt-workspace' });
  #place = element('div', { className: 'pt pt-place' });
  #following = 0;
  #retry = 0;

  constructor() {
    // The frame would swallow a drag that began outside it, such as that of the sidebar's edge.
    for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointercancel']) {
      addEventListener(type, (event) => this.#yieldTo(/** @type {PointerEvent} */ (event)), true);
    }
    void this.load();
  }

  /** @param {HTMLElement} tab */
  showIn(tab) {
    tab.style.height = '100%';
    if (this.#place.parentNode !== tab) tab.replaceChildren(this.#place);
    cancelAnimationFrame(this.#following);
    this.#following = requestAnimationFrame(() => this.#follow());
  }

  #follow() {
    const { left, top, width, height } = this.#place.getBoundingClientRect();
    const { style } = this.#frame;
    style.visibility = width > 0 ? 'visible' : 'hidden';
    // A hidden frame keeps its size, and with it the gallery's scroll position.
    if (width > 0) {
      this.#followTheme();
      for (const [side, pixels] of Object.entries({ left, top, width, height })) {
        style.setProperty(side, `${pixels}px`);
      }
    }
    if (this.#place.isConnected) this.#following = requestAnimationFrame(() => this.#follow());
  }

  /** Front ends mark their theme in different ways, but in all of them light text means dark. */
  #followTheme() {
    const [, green] = getComputedStyle(this.#place).color.match(/\d+/g) ?? [];
    const theme = Number(green) > 127 ? 'dark' : 'light';
    if (this.#frame.dataset.theme !== theme) this.#frame.dataset.theme = theme;
  }

  /** @param {PointerEvent} event */
  #yieldTo({ buttons, type }) {
    this.#frame.style.pointerEvents = buttons && type !== 'pointercancel' ? 'none' : '';
  }

  /** Waits for the server, since a frame would stay on an error page. */
  async load() {
    clearTimeout(this.#retry);
    this.#frame.remove();
    try {
      await request('/api/v1/tags?limit=1');
      this.#place.replaceChildren();
      this.#frame.src = serverUrl('/');
      document.body.append(this.#frame);
    } catch (error) {
      const title = element('strong', {}, 'The library is not available');
      this.#place.replaceChildren(
        element('div', { className: 'pt-state', role: 'status' }, title, messageOf(error)),
      );
      this.#retry = setTimeout(() => void this.load(), RETRY_MS);
    }
  }
}
