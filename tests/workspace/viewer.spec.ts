import fs from 'node:fs';
import path from 'node:path';
import { WORKFLOW } from '../support/png';
import { expect, test } from '../support/test';

// Without animations, sizes can be compared at once.
test.use({ contextOptions: { reducedMotion: 'reduce' } });

test.beforeEach(async ({ app, workspace }) => {
  app.save('song.mp3', Buffer.from('ID3\x04\0\0\0\0\0\0', 'latin1'));
  app.save('plain.png', {});
  app.save('wide.png', { positive: 'a wide bay, 海', negative: '', width: 1600, height: 800 });
  await app.serve();
  await workspace.open(app.url, 3);
});

test('a picture can be zoomed, panned, rotated and flipped', async ({ page, workspace }) => {
  await workspace.card('wide.png').click();
  const picture = workspace.viewer.getByRole('img', { name: 'wide.png' });
  const box = async () => (await picture.boundingBox()) ?? { x: 0, width: 0, height: 0 };
  const aspect = () => box().then(({ width, height }) => width / height);
  await expect.poll(aspect).toBeCloseTo(2, 1);

  await workspace.button('Zoom in').click();
  await expect.poll(async () => (await box()).width).toBeGreaterThan(1300);
  const { x } = await box();
  await page.mouse.move(500, 400);
  await page.mouse.down();
  await page.mouse.move(380, 400, { steps: 8 });
  await expect.poll(async () => (await box()).x).toBeLessThan(x - 50);
  await page.mouse.up();

  await workspace.button('Rotate').click();
  await expect.poll(aspect).toBeCloseTo(0.5, 1);
  await expect(picture).toBeInViewport({ ratio: 0.99 });

  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowLeft');
  await expect.poll(aspect).toBeCloseTo(2, 1);
  await workspace.button('Flip horizontally').click();
  await expect(picture).toHaveCSS('transform', /^matrix\(-1, 0, 0, 1,/);
});

test('text, an empty prompt and an absent one are told apart', async ({ page, workspace }) => {
  await workspace.card('wide.png').click();
  await expect(workspace.prompt('negative')).toContainText('Left empty');
  await page.keyboard.press('ArrowRight');
  await expect(workspace.prompt('negative')).toContainText('Not in this file');
});

test('a prompt is copied without the Clipboard API, which plain http lacks', async ({
  page,
  workspace,
}) => {
  await page.evaluate(() => Reflect.deleteProperty(Navigator.prototype, 'clipboard'));
  await workspace.card('wide.png').click();
  await workspace.button('Copy the positive prompt').click();
  await expect(workspace.prompt('positive')).toContainText('Copied');
  await workspace.button('Close').click();
  await expect(workspace.card('wide.png')).toBeFocused();
  await workspace.search.press('ControlOrMeta+v');
  await expect(workspace.search).toHaveValue('a wide bay, 海');
});

test('the original and its workflow can be downloaded', async ({ app, page, workspace }) => {
  const download = async (name: string) => {
    const started = page.waitForEvent('download');
    await workspace.viewer.getByRole('link', { name }).click();
    return fs.readFileSync(await (await started).path());
  };
  await workspace.card('wide.png').click();
  expect(await download('Download')).toEqual(fs.readFileSync(path.join(app.output, 'wide.png')));
  expect((await download('Workflow')).toString()).toBe(JSON.stringify(WORKFLOW));
});

test('the slideshow moves on by itself', async ({ page, workspace }) => {
  await page.clock.install();
  await workspace.card('wide.png').click();
  await workspace.button('Slideshow').click();
  await page.clock.runFor(4000);
  await workspace.expectViewing('plain.png');
});

test.describe('in a 230 px panel with a touch screen', () => {
  test.use({ viewport: { width: 230, height: 640 }, hasTouch: true });

  test('everything fits, and a swipe turns the page', async ({ page, workspace }) => {
    await workspace.button('View options').tap();
    await workspace.button('List').tap();
    await workspace.button('Menu').tap();
    await workspace.folder('output').tap();
    await expect(page.getByRole('heading', { name: 'output' })).toBeInViewport({ ratio: 1 });

    await workspace.cards.first().tap();
    await workspace.expectViewing('wide.png');
    for (const name of ['Close', 'Details', 'Rotate', 'Full screen']) {
      await expect(workspace.button(name)).toBeInViewport({ ratio: 1 });
    }

    const screen = await page.context().newCDPSession(page);
    const touch = async (type: 'touchStart' | 'touchMove' | 'touchEnd', ...xs: number[]) => {
      await screen.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: xs.map((x) => ({ x, y: 130 })),
      });
      await page.evaluate(() => new Promise(requestAnimationFrame));
    };
    await touch('touchStart', 215);
    for (let x = 200; x > 0; x -= 20) await touch('touchMove', x);
    await touch('touchEnd');
    await workspace.expectViewing('plain.png');
  });
});
