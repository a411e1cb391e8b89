import { expect, test } from '../support/test';

test('every layout loads previews, and only the viewer an original', async ({
  app,
  page,
  workspace,
}) => {
  app.saveStudies(6);
  await app.serve();
  const originals = new Set<string>();
  page.on('request', (request) => /\/file\b/.test(request.url()) && originals.add(request.url()));

  for (const layout of ['grid', 'masonry', 'list']) {
    await workspace.open(`${app.url}#/images?layout=${layout}`, 6);
    await expect(workspace.cards).toHaveCount(6);
    for (const card of await workspace.cards.all()) {
      await expect(card.locator('img')).toHaveAttribute('src', /\/preview\b/);
      await expect(card.locator('img')).toHaveCSS('opacity', '1');
    }
  }
  expect(originals.size).toBe(0);

  // Alone in its list, since the viewer also loads a picture's neighbours.
  await page.goto(`${app.url}#/images?q=seed:3`);
  await workspace.expectCards('3.png');
  await workspace.card('3.png').click();
  await workspace.expectViewing('3.png');
  await expect.poll(() => originals.size).toBe(1);
});
