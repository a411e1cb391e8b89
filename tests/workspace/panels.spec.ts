// The pack's extension on a page that offers only what it asks of ComfyUI's editor.
import path from 'node:path';
import type { Page } from '@playwright/test';
import { Library } from '../support/library';
import { Panel } from '../support/panel';
import { expect, test as base } from '../support/test';

const WEB = path.join(import.meta.dirname, '../../comfyui/web');
const MARKUP = '<img src=x onerror=alert(1)> a {red|grey} fox';
const PAGE = `<!doctype html><style>.pt-panel { height: 300px }</style><script type="module">
  import { addPanel } from './extensions/pack/panels/panel.js';
  const names = ['text', 'negative_text', 'category', 'tags', 'search_text'];
  const widgets = names.map((name) => ({ name, value: '', options: {} }));
  const nothing = () => {};
  window.wired = [];
  window.values = () => Object.fromEntries(widgets.map(({ name, value }) => [name, value]));
  addPanel({ canvas: { emitBeforeChange: nothing, emitAfterChange: nothing } }, {
    comfyClass: 'PromptManagerPair', graph: {}, size: [400, 400], properties: {},
    widgets, inputs: widgets, setSize: nothing, setDirtyCanvas: nothing,
    isInputConnected: (slot) => wired.includes(names[slot]),
    addDOMWidget(name, type, element, options) {
      document.body.append(element);
      return { name, options };
    },
  });
</script><link rel="stylesheet" href="extensions/pack/promptarium.css">`;
const EMPTY = { text: '', negative_text: '', category: '', tags: '', search_text: '' };

const test = base.extend<{ panel: Panel }>({
  panel: async ({ page, app }, use) => {
    await page.route('**/studio/', (route) =>
      route.fulfill({ contentType: 'text/html', body: PAGE }),
    );
    await page.route('**/studio/extensions/pack/**', (route) =>
      route.fulfill({ path: path.join(WEB, route.request().url().split('/pack/')[1]) }),
    );
    await page.route('**/studio/promptarium/**', (route) =>
      route.continue({ url: app.url + route.request().url().split('/promptarium/')[1] }),
    );
    await use(new Panel(page));
  },
});

const values = (page: Page) => page.evaluate('values()');

test('a node’s panel finds a prompt by keyboard, and only Use changes the node', async ({
  app,
  page,
  panel,
}) => {
  app.save('a.png', { positive: 'an owl', negative: 'blurry' });
  await app.serve();
  const details = { category: 'Animals', tags: ['winter', 'one, two'] };
  await new Library(page).save(app.url, MARKUP, details);
  await expect(async () => {
    await page.goto(`${app.url}studio/`);
    await expect(panel.rows).toHaveCount(2, { timeout: 1000 });
  }).toPass({ timeout: 30_000 });
  await expect(panel.rows.locator('img')).toHaveCount(1);
  await expect(panel.rows.locator('img')).not.toHaveJSProperty('naturalWidth', 0);

  await panel.search.fill('categ');
  await panel.suggestion('category:').click();
  await expect(panel.suggestion('category:Animals')).toBeVisible();
  for (const key of ['ArrowDown', 'Enter', 'Enter']) await panel.search.press(key);
  await expect(panel.preview).toContainText(MARKUP);
  await expect(panel.use).toBeEnabled();
  expect(await values(page)).toEqual(EMPTY);
  await page.keyboard.press('Enter');
  expect(await values(page)).toEqual({
    ...EMPTY,
    text: MARKUP,
    category: 'Animals',
    tags: 'winter',
  });

  await panel.field('Tags').fill('new, wi');
  await panel.suggestion('winter').click();
  await panel.search.press('Escape');
  await page.evaluate('wired.push("text")');
  await panel.rows.filter({ hasText: 'an owl' }).click();
  await panel.use.click();
  const kept = { text: MARKUP, category: 'Animals', tags: 'new, winter' };
  expect(await values(page)).toEqual({ ...EMPTY, ...kept, negative_text: 'blurry' });
});

test('a panel says when there is nothing to show, and waits for a server that is down', async ({
  app,
  page,
  panel,
}) => {
  await app.serve();
  await page.goto(`${app.url}studio/`);
  await expect(panel.library).toContainText('No prompts yet');
  await app.stop();
  await panel.search.fill('fox');
  await expect(panel.library).toContainText('The library is not available');
  await app.serve();
  await expect(panel.library).toContainText('No prompt matches');
});
