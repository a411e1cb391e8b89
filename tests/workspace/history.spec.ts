import { failing, queue, textToImage } from '../support/jobs';
import { StandIn } from '../support/stand-in';
import { expect, test } from '../support/test';

let host: StandIn;
test.beforeEach(({ app }) => (host = new StandIn(app)).start());
test.afterEach(() => host.stop());

test('runs arrive live, lead to their pictures and timeline, and are erased', async ({
  page,
  library,
}) => {
  const rows = page.getByRole('list', { name: 'Runs' }).getByRole('listitem');
  await page.goto(`${host.url}prompt_manager/admin`);
  await page.getByRole('link', { name: 'History' }).click();
  await expect(page.getByRole('button', { name: /Connected/ })).toBeVisible();

  const fox = textToImage('a red fox', 'blurry', 1, 'oil painting,');
  for (const job of [fox, fox, failing(textToImage('a red fox', 'text', 2))])
    await queue(host.url, job);
  await expect(rows).toContainText([/Today.*a red fox.*Failed/s, /Cached/, /Succeeded.*seed 1/s]);

  await rows.last().getByRole('button', { name: /^View/ }).click();
  await library.dialog.getByRole('region', { name: 'Runs' }).getByRole('link').last().click();
  await expect(page.getByRole('region', { name: 'positive, as encoded' })).toContainText(
    'oil painting, a red fox',
  );
  await page.getByRole('link', { name: 'Open in the Library' }).click();
  await library.click('Add a negative');
  await library.dialog.getByRole('textbox').fill('grain');
  await library.press('Control+Enter');
  const timeline = page.getByRole('region', { name: 'Timeline' });
  await expect(timeline).toContainText(/3 runs.*blurry.*text.*grain.*Saved, never run/s);
  await timeline.getByRole('link', { name: /^Failed/ }).click();
  await expect(page.getByRole('region', { name: 'Outcome' })).toContainText('It stopped at Fail');

  await library.click('Back to the History');
  await library.click('Filters');
  await page.getByRole('combobox', { name: 'Outcome' }).selectOption('succeeded');
  await page.reload();
  await expect(rows).toHaveCount(2);
  await library.click('Erase these runs');
  await expect(library.dialog).toContainText('Erase 2 runs?');
  await library.finish('Erase');
  await page.getByRole('link', { name: 'Show all runs' }).click();
  await expect(rows).toHaveText([/Failed/]);
});

test('a host is followed, shows a gap when it goes away, and is dropped', async ({
  app,
  page,
  library,
}) => {
  await app.serve([]);
  await page.goto(`${app.url}#/history`);
  await library.click('Follow ComfyUI');
  await page.getByRole('textbox', { name: 'Address' }).fill(host.url);
  await library.finish('Follow');
  await queue(host.url, textToImage('an owl', '', 1));
  await expect(page.getByRole('link', { name: /an owl.*Succeeded/ })).toBeVisible();

  await host.stop();
  await expect(page.getByRole('note')).toContainText('No contact with');
  await page.getByRole('button', { name: /Unreachable/ }).click();
  await library.click('Stop following');
  await expect(library.dialog).not.toContainText('Unreachable');
  await expect(page.getByTestId('runs')).toHaveText('1 run');
});
