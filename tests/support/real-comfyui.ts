import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect } from '@playwright/test';
import { BINARY, removeFolder } from './promptarium';

const FOLDER = process.env.PROMPTARIUM_COMFYUI ?? '';
const PYTHON = process.env.PROMPTARIUM_COMFYUI_PYTHON ?? '';
const FRONT_END = process.env.PROMPTARIUM_COMFYUI_FRONT_END;
const PREFIX = '/studio';

/** A real ComfyUI with the pack installed, behind a reverse proxy that adds a path prefix. */
export class RealComfyUI {
  static readonly available = Boolean(FOLDER && PYTHON);

  /** Everything that ComfyUI writes goes here, and nothing into its own folder. */
  readonly base = fs.mkdtempSync(path.join(tmpdir(), 'comfyui-'));
  url = '';
  log = '';

  #process: ChildProcess | undefined;
  #proxy = http.createServer();

  async start(settings: object) {
    for (const folder of ['custom_nodes', 'output', 'user/default']) {
      fs.mkdirSync(path.join(this.base, folder), { recursive: true });
    }
    const stored = path.join(this.base, 'user/default/comfy.settings.json');
    fs.writeFileSync(stored, JSON.stringify({ 'Comfy.TutorialCompleted': true, ...settings }));
    execFileSync(BINARY, ['comfyui', 'install', this.base]);

    const spare = net.createServer();
    const port = await listen(spare);
    await once(spare.close(), 'close');
    const options = [
      ...['--cpu', '--listen', '127.0.0.1', '--port', String(port), '--disable-api-nodes'],
      ...['--base-directory', this.base, '--database-url', 'sqlite:///:memory:'],
      ...(FRONT_END ? ['--front-end-root', FRONT_END] : []),
    ];
    // The pack has to find the program that installed it.
    const env = { ...process.env, PROMPTARIUM_BIN: '', XDG_DATA_HOME: this.base };
    const main = path.join(FOLDER, 'main.py');
    this.#process = spawn(PYTHON, ['-B', main, ...options], { cwd: this.base, env });
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      stream?.on('data', (data: Buffer) => (this.log += data.toString()));
    }

    this.#relayTo(port);
    this.url = `http://127.0.0.1:${await listen(this.#proxy)}${PREFIX}/`;
    await expect(async () => {
      const answer = await fetch(`${this.url}promptarium/api/v1/health`);
      expect(answer.status, this.log).toBe(200);
    }).toPass({ timeout: 150_000, intervals: [500] });
  }

  async remove() {
    this.#proxy.close();
    this.#proxy.closeAllConnections();
    if (this.#process?.kill('SIGKILL')) await once(this.#process, 'exit');
    await removeFolder(this.base);
  }

  #relayTo(port: number) {
    const host = '127.0.0.1';
    this.#proxy.on('request', ({ url = '' }: http.IncomingMessage, answer) => {
      if (!url.startsWith(`${PREFIX}/`)) return answer.writeHead(404).end();
      const { method, headers } = answer.req;
      const onward = http.request({ host, port, method, headers, path: url.slice(PREFIX.length) });
      onward.on('response', (reply) => {
        reply.pipe(answer.writeHead(reply.statusCode ?? 502, reply.headers));
      });
      onward.on('error', () => answer.destroy());
      answer.on('close', () => onward.destroy());
      answer.req.pipe(onward);
    });
    this.#proxy.on('upgrade', ({ url = '', headers }: http.IncomingMessage, socket) => {
      const onward = net.connect(port, host);
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
      onward.write(`GET ${url.slice(PREFIX.length)} HTTP/1.1\r\n${lines.join('')}\r\n`);
      socket.pipe(onward).pipe(socket);
      onward.on('error', () => socket.destroy());
      socket.on('error', () => onward.destroy());
    });
  }
}

async function listen(server: net.Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as net.AddressInfo).port;
}
