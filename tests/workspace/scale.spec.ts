import { Promptarium } from '../support/promptarium';
import { expect, test } from '../support/test';
import type { Workspace } from '../support/workspace';

const IMAGES = 20_000;
const MAX_NODES = 1500;

let app: Promptarium;

test.beforeAll(async () => {
  app = new Promptarium();
  app.saveStudies(IMAGES);
  await app.serve();
});

test.afterAll(() => app.remove());

/** Scrolls until `name` is on screen, and gives the most elements that the page held on the way. */
async function scrollUntil(workspace: Workspace, name: string, step: number): Promise<number> {
  let most = 0;
  while (!(await workspace.onScreen()).some((card) => card.includes(` ${name} `))) {
    await workspace.scrollBy(step);
    most = Math.max(most, await workspace.page.locator('*').count());
  }
  return most;
}

for (const layout of ['grid', 'masonry', 'list']) {
  test(`the DOM stays bounded through 20,000 images in the ${layout} layout`, async ({
    workspace,
  }) => {
    await workspace.open(`${app.url}#/images?layout=${layout}`, IMAGES);
    expect(await scrollUntil(workspace, '0.png', 40_000)).toBeLessThan(MAX_NODES);
    await expect(workspace.gallery.getByRole('listitem').last()).toHaveAttribute(
      'aria-posinset',
      String(IMAGES),
    );
  });
}

test('both ends can be reached when the list is taller than its element', async ({
  page,
  workspace,
}) => {
  await page.setViewportSize({ width: 640, height: 800 });
  await workspace.open(app.url, IMAGES);
  await workspace.button('View options').click();
  await page.getByLabel('Card size').press('End');
  await page.keyboard.press('Escape');

  await scrollUntil(workspace, '0.png', 1_000_000);
  const height = await workspace.gallery.evaluate(({ scrollHeight }) => scrollHeight);
  expect(height).toBeLessThan(IMAGES * 300);

  await workspace.scrollBy(-1000);
  const place = await workspace.onScreen();
  await page.reload();
  await expect.poll(() => workspace.onScreen()).toEqual(place);

  await scrollUntil(workspace, '19999.png', -1_000_000);
});
