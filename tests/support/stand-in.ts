import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { expect, type Page } from '@playwright/test';
import { BINARY, type Promptarium } from './promptarium';

const ROOT = path.join(import.meta.dirname, '../..');

/** The stand-in ComfyUI with the real pack, which starts a server that follows `app.output`. */
export class StandIn {
  url = '';

  #process: ChildProcess | undefined;

  constructor(readonly app: Promptarium) {}

  get workspace(): string {
    return `${this.url}promptarium/`;
  }

  async start() {
    const { root } = this.app;
    fs.mkdirSync(path.join(root, 'custom_nodes'));
    fs.symlinkSync(path.join(ROOT, 'comfyui'), path.join(root, 'custom_nodes/promptarium'));
    const editor = path.join(import.meta.dirname, 'editor');
    const options = ['-B', '-m', 'stand_in', '--base-directory', root, '--front-end-root', editor];
    const host = spawn(path.join(ROOT, '.venv/bin/python'), options, {
      cwd: path.join(ROOT, 'tests/comfyui'),
      env: { ...process.env, PROMPTARIUM_BIN: BINARY, XDG_DATA_HOME: root },
    });
    this.#process = host;
    let log = '';
    host.stderr.on('data', (data: Buffer) => (log += data.toString()));
    const [line] = (await once(createInterface(host.stdout), 'line')) as string[];
    this.url = new URL('/', (JSON.parse(line) as { url: string }).url).href;
    await expect(async () => {
      expect((await fetch(`${this.workspace}api/v1/health`)).status, log).toBe(200);
    }).toPass({ timeout: 60_000, intervals: [100] });
  }

  /** Opens the editor in a new tab beside `page`, showing an API graph. */
  async openEditor(page: Page, name: string, graph: object): Promise<Page> {
    const editor = await page.context().newPage();
    await editor.goto(this.url);
    await editor.waitForFunction('window.app');
    await editor.evaluate(`app.loadApiJson(${JSON.stringify(graph)}, ${JSON.stringify(name)})`);
    return editor;
  }

  /** How many jobs it has been given. */
  async jobs(): Promise<number> {
    const read = async (route: string) => (await fetch(this.url + route)).json() as Promise<object>;
    const queued = Object.values(await read('queue')).flat();
    return queued.length + Object.keys(await read('history')).length;
  }

  async stop() {
    if (this.#process?.kill()) await once(this.#process, 'close');
  }
}
