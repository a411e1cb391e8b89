import type { Request } from '@playwright/test';
import { expect, test } from '../support/test';

test.beforeEach(async ({ app, workspace }) => {
  app.saveStudies(600);
  await app.serve();
  await workspace.open(app.url, 600);
});

test('Back and reload return to the same view and scroll position', async ({ page, workspace }) => {
  await workspace.button('Masonry').click();
  await page.getByLabel('Sort').selectOption('oldest');
  await expect(workspace.cards.first()).toContainText('study 0');
  while ((await workspace.gallery.evaluate(({ scrollTop }) => scrollTop)) < 20_000) {
    await workspace.scrollBy(3333);
  }
  const place = await workspace.onScreen();

  await workspace.search.pressSequentially('study 599');
  await workspace.expectCards('599.png');
  await page.goBack();
  await expect(workspace.search).toHaveValue('');
  await expect.poll(() => workspace.onScreen()).toEqual(place);

  await page.reload();
  await expect.poll(() => workspace.onScreen()).toEqual(place);

  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByRole('link', { name: 'Images' }).click();
  await expect.poll(() => workspace.onScreen()).toEqual(place);
});

test('the open image is in the address, and Back closes it', async ({ page, workspace }) => {
  await workspace.card('599.png').click();
  const first = page.url();
  await page.keyboard.press('ArrowRight');
  await expect(page).not.toHaveURL(first);
  await page.reload();
  await workspace.expectViewing('598.png');
  await expect(workspace.viewer).toContainText('2 / 600');

  await page.goBack();
  await expect(workspace.viewer).toBeHidden();
  await expect(workspace.card('598.png')).toBeFocused();
});

test('a link opens its image even when the list does not hold it', async ({ page, workspace }) => {
  const link = await workspace.card('599.png').getAttribute('href');
  await page.goto(`${page.url().split('#')[0]}${link}&q=zebra`);
  await expect(workspace.prompt('positive')).toContainText('study 599');
  await workspace.button('Close').click();
  await expect(page.getByText('Nothing matches')).toBeVisible();
});

test('a new file moves nothing while the list is scrolled down', async ({ app, workspace }) => {
  await workspace.scrollBy(2500);
  const place = await workspace.onScreen();

  app.save('kite.png', { positive: 'a red kite' });
  await expect(workspace.total).toHaveText('601 images');
  expect(await workspace.onScreen()).toEqual(place);

  await workspace.button('1 new').click();
  await expect(workspace.card('kite.png')).toBeInViewport();
  await expect(workspace.button('1 new')).toBeHidden();
});

test('a new file does not disturb the viewer', async ({ app, page, workspace }) => {
  await workspace.card('599.png').click();
  app.save('kite.png', { positive: 'a red kite' });
  await expect(workspace.viewer).toContainText('/ 601');
  await workspace.expectViewing('599.png');
  await page.keyboard.press('Escape');
  await expect(workspace.cards.first()).toContainText('kite.png');
});

test('the keyboard reaches the search, the cards and the viewer', async ({ page, workspace }) => {
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('/');
  await expect(workspace.search).toBeFocused();
  await expect(workspace.search).toHaveValue('');

  await press('ArrowDown');
  await expect(workspace.card('599.png')).toBeFocused();
  await press('ArrowRight', 'ArrowDown');
  await expect(workspace.card('593.png')).toBeFocused();
  await expect(workspace.gallery.locator('[tabindex="0"]')).toHaveCount(1);

  await press('Enter');
  await workspace.expectViewing('593.png');
  await press('ArrowRight', 'ArrowRight', 'ArrowLeft', 'Escape');
  await expect(workspace.card('592.png')).toBeFocused();

  await press('End');
  await expect(workspace.card('400.png')).toBeInViewport();
  await press('Home');
  await expect(workspace.card('599.png')).toBeInViewport();
});

test('the viewer pages on past what the list had loaded', async ({ page, workspace }) => {
  await workspace.card('599.png').press('End');
  await expect(workspace.card('400.png')).toBeFocused();
  await page.keyboard.press('Enter');
  await workspace.expectViewing('400.png');
  await workspace.button('Next').click();
  await workspace.expectViewing('399.png');
  await expect(workspace.viewer.getByRole('img', { name: '399.png' })).toBeInViewport();
});

test('slow previews leave a connection free, and are dropped when they scroll away', async ({
  page,
  workspace,
}) => {
  const pending = new Set<Request>();
  await page.route(/\/preview/, (route) => void pending.add(route.request()));
  page.on('requestfailed', (request) => pending.delete(request));
  await workspace.scrollBy(4000);
  await expect.poll(() => pending.size).toBe(4);
  const before = [...pending];

  await workspace.scrollBy(4000);
  await expect.poll(() => before.filter((request) => pending.has(request))).toEqual([]);
  await expect.poll(() => pending.size).toBe(4);
});

test('Back leaves the page although the search field has the focus', async ({
  page,
  workspace,
}) => {
  await workspace.search.fill('study 599');
  await workspace.expectCards('599.png');
  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByRole('link', { name: 'Images' }).click();
  await workspace.search.focus();
  await page.goBack();
  await expect(page.getByRole('list', { name: 'Jobs' })).toBeVisible();
});
