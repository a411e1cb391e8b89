import fs from 'node:fs';
import type { Page } from '@playwright/test';
import { video } from '../support/clips';
import { graph, png, WORKFLOW } from '../support/png';
import { expect, test } from '../support/test';

async function choose(page: Page, name: string, buffer: Buffer) {
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: /^Choose (a|another) file$/ }).click();
  await (await chooser).setFiles({ name, buffer, mimeType: 'application/octet-stream' });
}

test.beforeEach(async ({ app, page }) => {
  await app.serve();
  await page.goto(`${app.url}#/inspect`);
  await expect(page.getByText('keeps nothing')).toBeVisible();
});

test('a chosen file is shown and read, and does not join the library', async ({
  page,
  workspace,
}) => {
  await choose(page, 'fox & co.png', png({ positive: 'a red fox', width: 40 }));
  await expect(workspace.prompt('positive')).toContainText('a red fox');
  await expect(page.getByRole('img', { name: 'fox & co.png' })).toHaveJSProperty(
    'naturalWidth',
    40,
  );

  const started = page.waitForEvent('download');
  await workspace.button('Workflow').click();
  const download = await started;
  expect(download.suggestedFilename()).toBe('fox & co.workflow.json');
  expect(fs.readFileSync(await download.path(), 'utf8')).toBe(JSON.stringify(WORKFLOW));

  await workspace.button('euler').click();
  await expect(workspace.total).toHaveText('0 results');
  await page.goBack();
  await expect(workspace.prompt('positive')).toContainText('a red fox');

  await choose(page, 'walk.webm', video(2));
  await expect(page.locator('video')).toHaveJSProperty('videoWidth', 96);
  await expect(workspace.inspector).toContainText('0:02.0');

  await choose(page, 'junk.png', Buffer.from('junk'));
  await expect(page.getByText('No picture')).toBeVisible();
  await expect(page.getByRole('list', { name: 'Warnings' })).toBeVisible();
});

test('an SVG can be dropped, and a graph pasted', async ({ page, workspace }) => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"></svg>';
  const dataTransfer = await page.evaluateHandle((svg) => {
    const data = new DataTransfer();
    data.items.add(new File([svg], 'logo.svg'));
    return data;
  }, svg);
  await page.dispatchEvent('main', 'dragover', { dataTransfer });
  await expect(page.getByText('Drop to inspect')).toBeVisible();
  await page.dispatchEvent('main', 'drop', { dataTransfer });
  const picture = page.getByRole('img', { name: 'logo.svg' });
  await expect(picture).toHaveJSProperty('naturalWidth', 30);
  await expect(picture).toHaveAttribute('src', /^data:/);

  await page.context().grantPermissions(['clipboard-write']);
  const text = JSON.stringify(graph({ positive: 'a snowy owl' }));
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press('ControlOrMeta+v');
  await expect(workspace.prompt('positive')).toContainText('a snowy owl');
});

test('a file that could not be sent can be tried again', async ({ app, page, workspace }) => {
  await app.stop();
  await choose(page, 'fox.png', png({ positive: 'a red fox' }));
  await expect(page.getByRole('alert')).toContainText('The server cannot be reached');
  await app.serve();
  await workspace.button('Try again').click();
  await expect(workspace.prompt('positive')).toContainText('a red fox');
});
