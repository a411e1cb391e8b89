import fs from 'node:fs';
import path from 'node:path';
import { png } from '../support/png';
import { expect, test } from '../support/test';

test('a first run offers to add a folder, and says what is wrong with a bad one', async ({
  app,
  page,
  workspace,
}) => {
  app.save('fox.png', { positive: 'a red fox' });
  await app.serve([]);
  await page.goto(app.url);
  const field = page.getByRole('textbox', { name: 'Folder' });

  await field.fill(path.join(app.root, 'nowhere'));
  await field.press('Enter');
  await expect(page.getByRole('alert')).toContainText('does not exist');
  await expect(field).toHaveAttribute('aria-invalid', 'true');

  await field.fill(app.output);
  await workspace.button('Add folder').click();
  await workspace.expectCards('fox.png');
  await expect(workspace.folder('output')).toBeVisible();
});

test('a second folder is added from the sidebar', async ({ app, page, workspace }) => {
  const archive = path.join(app.root, 'archive');
  fs.mkdirSync(archive);
  fs.writeFileSync(path.join(archive, 'old.png'), png({ positive: 'an old map' }));
  await app.serve();
  await workspace.open(app.url, 0);
  await expect(page.getByText('No images here yet')).toBeVisible();

  await workspace.button('Add a folder').click();
  await page.keyboard.insertText(archive);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toBeHidden();
  await workspace.expectCards('old.png');
});

test('a folder that has gone is shown as offline, and keeps its images', async ({
  app,
  workspace,
}) => {
  app.save('fox.png', { positive: 'a red fox' });
  await app.serve();
  await workspace.open(app.url, 1);

  fs.renameSync(app.output, path.join(app.root, 'unplugged'));
  await workspace.button('Rescan').click();
  await expect(workspace.folder('output')).toContainText('Offline');
  await workspace.expectCards('fox.png');
});

test('a tree of 2,000 folders draws only what is in view, and can be filtered', async ({
  app,
  page,
  workspace,
}) => {
  for (let day = 0; day < 2000; day++) app.save(`day ${day}/${day}.png`, {});
  await app.serve();
  await workspace.open(app.url, 2000);
  await expect(workspace.folder('output')).toContainText('2,000');

  await page.getByRole('tree').press('End');
  await expect(workspace.folder('day 1999')).toBeInViewport();
  expect(await page.getByRole('treeitem').count()).toBeLessThan(60);

  await page.getByLabel('Filter folders').fill('1234');
  await workspace.folder('day 1234').click();
  await workspace.expectCards('1234.png');
});

test('a corrupt file is listed, and named in the report of its scan', async ({
  app,
  page,
  workspace,
}) => {
  app.save('broken.png', Buffer.from('not a picture at all'));
  await app.serve();
  await workspace.open(app.url, 1);
  await expect(workspace.cards).toContainText('Cannot be shown');

  await page.getByRole('link', { name: 'Activity' }).click();
  const scan = page
    .getByRole('list', { name: 'Jobs' })
    .locator('> li', { hasText: /scan/i })
    .last();
  await expect(scan).toContainText('Finished');
  await scan.getByRole('button', { name: 'Details' }).click();
  const download = page.waitForEvent('download');
  await scan.getByRole('link', { name: 'Download report' }).click();
  expect(fs.readFileSync(await (await download).path(), 'utf8')).toContain('broken.png');

  await scan
    .getByRole('region', { name: 'errors' })
    .getByRole('link', { name: 'broken.png' })
    .click();
  await workspace.cards.click();
  await expect(workspace.viewer).toContainText('This file cannot be shown');
});
