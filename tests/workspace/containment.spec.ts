import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '../support/test';

test('markup in prompts, models and names stays text', async ({ app, page, workspace }) => {
  const markup = '<marquee>fox</marquee> <img src=x> &amp; {{7*7}}';
  // Windows allows no angle brackets in a name.
  const name = process.platform === 'win32' ? '&lt;b&gt; 100% #1' : '<marquee> &amp; 100% #1?';
  app.save(`${name}/${name}.png`, { positive: markup, negative: markup, model: '<marquee>' });
  await app.serve();
  await workspace.open(app.url, 1);
  const injected = page.locator('marquee, img[src="x"]');

  await workspace.folder(name).click();
  await expect(page.getByRole('heading', { name })).toBeVisible();
  await workspace.search.fill(markup);
  await expect(workspace.total).toHaveText('1 result');
  for (const layout of ['List', 'Grid']) {
    await workspace.button(layout).click();
    await expect(workspace.cards).toContainText(markup);
    await expect(injected).toHaveCount(0);
  }

  await workspace.cards.click();
  await workspace.expectViewing(`${name}.png`);
  await expect(workspace.prompt('positive')).toContainText(markup);
  await expect(workspace.button('<marquee>')).toBeVisible();
  await expect(injected).toHaveCount(0);
});

test('the workspace works under a path prefix, and asks for nothing outside it', async ({
  app,
  page,
  workspace,
}) => {
  const prefix = '/tools/gallery/';
  app.save('fox.png', { positive: 'a red fox' });
  await app.serve();
  const strays: string[] = [];
  const proxy = http.createServer((request, response) => {
    const { url = '', method, headers } = request;
    if (!url.startsWith(prefix)) strays.push(url);
    const onward = http.request(
      app.url,
      { path: url.replace(prefix, '/'), method, headers },
      (answer) => answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');

  await workspace.open(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}${prefix}`, 1);
  app.save('owl.png', { positive: 'a snowy owl' });
  await expect(workspace.card('owl.png').locator('img')).toHaveCSS('opacity', '1');
  await workspace.card('owl.png').click();
  await page.reload();
  await expect(workspace.viewer.getByRole('img', { name: 'owl.png' })).toHaveJSProperty(
    'naturalWidth',
    16,
  );
  await expect(workspace.viewer.getByRole('link', { name: 'Workflow' })).toHaveAttribute(
    'href',
    new RegExp(prefix),
  );
  expect(strays).toEqual([]);
  proxy.close();
});
