import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '../support/test';

test.beforeEach(async ({ app, workspace }) => {
  app.save('animals/wild/fox.png', {
    positive: 'a red fox at dusk',
    model: 'sd xl/ink.safetensors',
  });
  app.save('animals/owl.png', { positive: 'a snowy owl', seed: 77 });
  app.save('harbour.png', { positive: 'a harbour at dusk', width: 900, height: 900 });
  await app.serve();
  await workspace.open(app.url, 3);
});

test('a picture is found by its prompt and opened, and a new file appears', async ({
  app,
  page,
  workspace,
}) => {
  await workspace.search.pressSequentially('red du');
  await workspace.expectCards('fox.png');
  await expect(workspace.total).toHaveText('1 result');

  await workspace.card('fox.png').click();
  await expect(workspace.viewer.getByRole('img', { name: 'fox.png' })).toHaveJSProperty(
    'naturalWidth',
    16,
  );
  await expect(workspace.prompt('positive')).toContainText('a red fox at dusk');
  await expect(workspace.prompt('negative')).toContainText('blurry');
  await page.keyboard.press('Escape');
  await expect(workspace.viewer).toBeHidden();

  app.save('kite.png', { positive: 'a red kite over dunes' });
  await workspace.expectCards('kite.png', 'fox.png');
  await expect(workspace.card('kite.png').locator('img')).toHaveCSS('opacity', '1');
});

test('a search that finds nothing says so and can be cleared', async ({ page, workspace }) => {
  await workspace.search.fill('zebra');
  await expect(page.getByText('Nothing matches')).toBeVisible();
  await workspace.button('Clear search').click();
  await expect(workspace.search).toHaveValue('');
  await expect(workspace.cards).toHaveCount(3);
});

test('the folder tree counts and filters with subfolders', async ({ page, workspace }) => {
  await expect(workspace.folder('animals')).toContainText('2');
  await workspace.folder('animals').click();
  await workspace.expectCards('owl.png', 'fox.png');

  for (const key of ['ArrowRight', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await workspace.expectCards('fox.png');
  await expect(workspace.folder('wild')).toHaveAttribute('aria-selected', 'true');

  await workspace.button('All images').click();
  await expect(workspace.cards).toHaveCount(3);
});

test('sorting reorders the cards', async ({ page, workspace }) => {
  await workspace.expectCards('harbour.png', 'owl.png', 'fox.png');
  await page.getByLabel('Sort').selectOption('oldest');
  await workspace.expectCards('fox.png', 'owl.png', 'harbour.png');
  await page.getByLabel('Sort').selectOption('largest');
  await expect(workspace.cards.first()).toContainText('harbour.png');
});

test('a setting in the inspector searches for itself', async ({ page, workspace }) => {
  await workspace.card('fox.png').click();
  await workspace.button('ink').click();
  await expect(workspace.search).toHaveValue('model:"sd xl/ink.safetensors"');
  await workspace.expectCards('fox.png');

  await page.goBack();
  await workspace.expectViewing('fox.png');
  await page.keyboard.press('ArrowLeft');
  await workspace.button('77').click();
  await workspace.expectCards('owl.png');
});

test('a deleted file leaves the list', async ({ app, workspace }) => {
  fs.rmSync(path.join(app.output, 'harbour.png'));
  await workspace.expectCards('owl.png', 'fox.png');
});

test('the theme follows the system until another is chosen', async ({ page, workspace }) => {
  const root = page.locator('html');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(root).toHaveCSS('color-scheme', 'dark');
  await workspace.button('Switch to the light theme').click();
  await page.reload();
  await expect(root).toHaveCSS('color-scheme', 'light');
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(255, 255, 255)');
});

test('the page says when the server is gone, and catches up when it is back', async ({
  app,
  page,
  workspace,
}) => {
  await app.stop();
  await expect(page.getByText('Lost contact with the server')).toBeVisible();
  await workspace.search.fill('dusk');
  await expect(page.getByRole('main').getByText('The server cannot be reached.')).toBeVisible();

  app.save('dunes.png', { positive: 'dunes at dusk' });
  await app.serve();
  await workspace.expectCards('dunes.png', 'harbour.png', 'fox.png');
  await expect(page.getByText('Lost contact with the server')).toBeHidden();
});
