import { expect, test } from '../support/test';

test('duplicate prompts are previewed, and merged but for a group that is left out', async ({
  app,
  page,
  workspace,
}) => {
  const prompts = ['a red fox', 'a red  fox,', 'an owl', 'an\nowl'];
  prompts.forEach((positive, number) => app.save(`${number}.png`, { positive }));
  await app.serve();
  await workspace.open(app.url, 4);
  await page.goto(`${app.url}#/system?section=maintenance`);
  const preview = page.getByRole('group', { name: 'Duplicate prompts' }).getByRole('button');
  const dialog = page.getByRole('dialog', { name: 'Duplicate prompts' });

  await preview.click();
  await expect(dialog).toContainText('A backup is taken first.');
  await dialog.getByRole('checkbox', { name: /owl/ }).uncheck();
  await dialog.getByRole('button', { name: 'Merge 1 group' }).click();
  await expect(page.getByText(/^Merged 1 duplicate group\. The backup/).first()).toBeVisible();

  await preview.click();
  await expect(dialog.getByRole('listitem')).toHaveText([/owl/]);
});
