import { test as base, expect } from '@playwright/test';
import { Library } from './library';
import { Promptarium } from './promptarium';
import { Workspace } from './workspace';

export { expect };

export const test = base.extend<{ app: Promptarium; workspace: Workspace; library: Library }>({
  app: async ({}, use) => {
    const app = new Promptarium();
    await use(app);
    await app.remove();
  },

  library: ({ workspace }, use) => use(new Library(workspace.page)),

  // Every test also checks that the page threw nothing, kept its CSP and asked no other origin.
  workspace: async ({ page }, use) => {
    const faults: string[] = [];
    const origins = new Set<string>();
    page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text());
    });
    page.on('request', (request) => {
      if (!request.url().startsWith('data:')) origins.add(new URL(request.url()).origin);
    });
    await use(new Workspace(page));
    expect(faults).toEqual([]);
    expect([...origins]).toEqual([new URL(page.url()).origin]);
  },
});
