import { expect, test } from '../support/test';

test('duplicates are removed by rule and by choice, and that is undone', async ({
  app,
  page,
  workspace,
}) => {
  const names = ['fox.png', 'fox2.png', 'fox3.png', 'hare.png', 'hare2.png', 'owl.png', 'owl2.png'];
  for (const name of names) app.save(name, { positive: name.replace(/\d?\.png/, '') });
  await app.serve();
  await workspace.open(app.url, names.length);
  await page.getByRole('link', { name: 'Duplicates' }).click();
  await expect(workspace.total).toHaveText(/^4 duplicates, .* in 3 groups$/);

  const keep = (name: string) => page.getByRole('checkbox', { name: `Keep output/${name}` });
  await page.getByRole('combobox', { name: 'Rule' }).selectOption('newest');
  await expect(keep('owl2.png')).toBeChecked();
  await page.getByRole('heading', { name: 'Duplicates' }).click();
  await workspace.press('ArrowDown', '2');
  await expect(keep('fox2.png')).toBeChecked();
  await keep('hare.png').check();

  await workspace.button('Remove…').click();
  const plan = page.getByRole('list', { name: 'To remove' }).getByRole('listitem');
  await expect(plan).toHaveText([
    'output/fox.png copy of output/fox2.png',
    'output/fox3.png copy of output/fox2.png',
    'output/owl.png copy of output/owl2.png',
  ]);
  await workspace.button('Move to the trash').click();
  await expect(page.getByText('Moved 3 duplicates to the trash.')).toBeVisible();
  expect(app.files()).toEqual(['fox2.png', 'hare.png', 'hare2.png', 'owl2.png']);
  await expect(workspace.total).toHaveText(/^1 duplicate,/);

  await workspace.button('Undo').click();
  await expect(workspace.total).toHaveText(/^4 duplicates,/);
  expect(app.files()).toEqual(names);
});
