import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '../support/test';

test('a moved folder is relocated, shows what is missing, and is removed by keyboard', async ({
  app,
  page,
  workspace,
}) => {
  app.save('fox.png', { positive: 'a red fox' });
  app.save('birds/owl.png', { positive: 'an owl' });
  await app.serve();
  await workspace.open(app.url, 2);
  const moved = path.join(app.root, 'moved');
  fs.renameSync(app.output, moved);
  fs.rmSync(path.join(moved, 'birds/owl.png'));

  await workspace.button('Relocate output').click();
  const field = page.getByRole('textbox', { name: 'Folder' });
  await field.fill(path.join(moved, 'birds'));
  await field.press('Enter');
  await expect(page.getByRole('alert')).toContainText("none of the source's files");
  await field.fill(moved);
  await field.press('Enter');
  await workspace.expectCards('fox.png');
  await expect(page.getByRole('list', { name: 'Offline folders' })).toBeHidden();

  await workspace.folder('Missing files').click();
  await expect(workspace.search).toHaveValue('is:missing');
  await workspace.expectCards('owl.png');
  await workspace.folder('moved').click();
  await workspace.expectCards('fox.png');

  for (const key of ['Tab', 'Enter', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  const plan = page.getByRole('dialog', { name: 'Remove moved?' });
  await expect(plan).toContainText('1 image and 1 missing');
  await plan.getByRole('button', { name: 'Remove' }).press('Enter');
  await expect(page.getByText('Add your output folder')).toBeVisible();
  expect(fs.existsSync(path.join(moved, 'fox.png'))).toBe(true);
});
