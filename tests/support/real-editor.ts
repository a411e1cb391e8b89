import { expect, type FrameLocator, type Locator, type Page } from '@playwright/test';

type ApiGraph = Record<string, { class_type: string; inputs: Record<string, unknown> }>;

interface Comfy {
  app: {
    graph: { getNodeById(id: number): { setSize(size: number[]): void } };
    canvas: { setDirty(foreground: boolean, background: boolean): void };
    graphToPrompt(): Promise<{ output: ApiGraph; workflow: object }>;
    loadGraphData(workflow: object): Promise<void>;
    queuePrompt(place: number): Promise<void>;
    extensionManager: {
      setting: { set(id: string, value: unknown): Promise<void> };
      command: { execute(id: string): Promise<void> };
    };
  };
}
declare const window: Comfy;

/** A node as a workflow holds it: its type, its place and size, and its widgets' values. */
export type Saved = [type: string, box: number[], values: unknown[], more?: object];

/** A workflow whose nodes have the ids 1, 2 and so on. A wire goes from output 0 to a named input. */
export function workflow(saved: Saved[], wires: [number, number, string, string][] = []) {
  const links = wires.map(([from, to, , type], index) => [index + 1, from, 0, to, 0, type]);
  const nodes = saved.map(([type, box, widgets_values, more], index) => {
    const id = index + 1;
    const inputs = wires.flatMap(([, to, name, type], link) =>
      to === id
        ? { name, type, link: link + 1, ...(type === 'STRING' && { widget: { name } }) }
        : [],
    );
    const outputs = wires.flatMap(([from, , , type], link) =>
      from === id ? { name: type, type, links: [link + 1] } : [],
    );
    const place = { pos: box.slice(0, 2), size: box.slice(2), flags: {}, order: index, mode: 0 };
    return { id, type, ...place, inputs, outputs, properties: {}, widgets_values, ...more };
  });
  const last = { last_node_id: nodes.length, last_link_id: links.length };
  return { version: 0.4, ...last, nodes, links, extra: { ds: { scale: 1, offset: [0, 0] } } };
}

/** ComfyUI's editor as a user sees it. */
export class RealEditor {
  readonly frame: Locator;
  readonly sidebar: FrameLocator;

  constructor(readonly page: Page) {
    this.frame = page.locator('iframe[title=Promptarium]');
    this.sidebar = this.frame.contentFrame();
  }

  async open(url: string) {
    await this.page.goto(url);
    await expect(this.#tab).toBeVisible({ timeout: 60_000 });
    // The editor's first workflow would replace one that was loaded before it.
    await this.page.waitForFunction('app.extensionManager.workflow.activeWorkflow');
    await this.page.waitForFunction('!app.extensionManager.spinner');
  }

  get #tab(): Locator {
    return this.page.getByRole('button', { name: /^Promptarium:/ });
  }

  toggleSidebar() {
    return this.#tab.click();
  }

  load(workflow: object) {
    return this.page.evaluate((workflow) => window.app.loadGraphData(workflow), workflow);
  }

  /** What would be queued, and what would be saved. */
  graphs() {
    return this.page.evaluate(() => window.app.graphToPrompt());
  }

  async inputs(node: number) {
    return (await this.graphs()).output[node]?.inputs;
  }

  queue() {
    return this.page.evaluate(() => window.app.queuePrompt(0));
  }

  resize(id: number, ...size: number[]) {
    return this.page.evaluate(
      ({ id, size }) => {
        window.app.graph.getNodeById(id).setSize(size);
        window.app.canvas.setDirty(true, true);
      },
      { id, size },
    );
  }

  command(id: string) {
    return this.page.evaluate((id) => window.app.extensionManager.command.execute(id), id);
  }

  setTheme(theme: 'dark' | 'light') {
    return this.page.evaluate(
      (theme) => window.app.extensionManager.setting.set('Comfy.ColorPalette', theme),
      theme,
    );
  }
}
