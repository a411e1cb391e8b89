import { defineConfig } from '@playwright/test';
import which from 'which';

const chromium =
  process.env.PROMPTARIUM_CHROMIUM ??
  ['chromium', 'chromium-browser'].map((name) => which.sync(name, { nothrow: true })).find(Boolean);
if (!chromium) throw new Error('Put chromium on PATH, or name it in PROMPTARIUM_CHROMIUM.');

export default defineConfig({
  testDir: 'workspace',
  workers: 2,
  forbidOnly: true,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    locale: 'en-US',
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: chromium,
      args: [
        '--disable-gpu',
        '--disable-quic',
        '--no-first-run',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    },
  },
});
