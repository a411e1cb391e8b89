import { expect, test } from '../support/test';

test('prompts are edited in bulk, and filtered by the address', async ({ app, page, library }) => {
  app.save('owl.png', { positive: 'owl' });
  await app.serve();
  for (const text of ['ant', 'bee', 'cat']) await library.save(app.url, text, { tags: [text] });
  await page.goto(`${app.url}#/library?sort=name`);
  await library.expectRows('ant', 'bee', 'cat', 'owl');

  await library.press('/', 'ArrowDown', 'Shift+ArrowDown', '4', 't');
  await library.field('Add a tag').fill('insect');
  await library.press('Enter');
  await expect(library.rows.filter({ hasText: /4.*insect/ })).toContainText(['ant', 'bee']);
  await library.press('e');
  await library.expectRows('cat', 'owl');
  await expect(library.row('cat').getByRole('link').first()).toBeFocused();
  await library.press('Control+z');
  await library.expectRows('ant', 'bee', 'cat', 'owl');

  await library.press('Control+a', 'Delete');
  await expect(library.dialog).toContainText(/1 prompt cannot be deleted.*owl\s*has images/);
  await library.finish('Cancel');
  await page.getByRole('checkbox', { name: 'Select owl' }).click();
  await library.click('Delete');
  await expect(library.dialog).toContainText('Delete 3 prompts?');
  await library.finish('Delete');
  await library.expectRows('owl');
  await library.click('Undo');

  await library.row('ant').getByRole('link', { name: 'insect' }).click();
  await expect(library.total).toHaveText('2 prompts');
  await library.click('Filters');
  await page.getByRole('combobox', { name: 'Filter by tag' }).fill('cat');
  await library.press('Enter');
  await expect(page.getByText('No prompt matches')).toBeVisible();
  await page.getByRole('combobox', { name: 'Tags needed' }).selectOption('any');
  await expect(library.total).toHaveText('3 prompts');
  await page.getByRole('combobox', { name: 'Least rating' }).selectOption('4');
  await page.getByRole('searchbox', { name: 'Search prompts' }).fill('bee OR cat');
  await library.expectRows('bee');
  await page.reload();
  await library.expectRows('bee');
});

test('a long list draws few rows and keeps its place', async ({
  app,
  page,
  workspace,
  library,
}) => {
  app.saveStudies(260);
  await app.serve();
  await workspace.open(app.url, 260);
  await page.goto(`${app.url}#/library?sort=name`);
  await expect(library.total).toHaveText('260 prompts');
  await library.press('/', 'ArrowDown');
  const last = library.row('study 99').getByRole('link');
  await expect(async () => {
    await library.press('End');
    await expect(last).toBeFocused({ timeout: 500 });
  }).toPass();
  expect(await library.rows.count()).toBeLessThan(40);

  await library.press('5');
  await expect(last).toBeFocused();
  await expect(library.row('study 99')).toContainText(/5\s*1 image/);
  await library.press('Enter');
  await workspace.expectCards('99.png');
  await library.click('Back to the Library');
  await expect(last).toBeInViewport();
});

test('tags are merged, renamed and deleted, impact first', async ({ app, page, library }) => {
  await app.serve();
  await library.save(app.url, 'one', { tags: ['foxes', 'fox'], category: 'Animals' });
  await library.save(app.url, 'two', { tags: ['foxes', 'dusk'] });
  await page.goto(`${app.url}#/tags?sort=name`);
  await library.expectRows('dusk', 'fox', 'foxes');

  await library.row('foxes').getByRole('button', { name: 'Rename' }).click();
  await library.field('New name').fill('FOX');
  await library.press('Enter');
  await expect(library.dialog).toContainText(/Merge “foxes” into “fox”\?.*It is on 2 prompts/);
  await library.save(app.url, 'three', { tags: ['foxes'] });
  await library.click('Merge');
  await expect(library.dialog).toContainText(/It is on 3 prompts.*It changed meanwhile/s);
  await library.finish('Merge');
  await library.expectRows('dusk', 'fox');

  await library.row('dusk').getByRole('link').first().press('Delete');
  await expect(library.dialog).toContainText('It is on 1 prompt');
  await library.finish('Delete');
  await library.expectRows('fox');
  await page.getByRole('link', { name: '3 prompts' }).click();
  await expect(library.total).toHaveText('3 prompts');

  await page.goBack();
  await library.click('Categories');
  await library.row('Animals').getByRole('button', { name: 'Rename' }).click();
  await library.field('New name').fill('Wildlife');
  await library.finish('Rename');
  await library.expectRows('Wildlife');
  await library.click('Undo');
  await library.expectRows('Animals');
});

test('markup in prompts, titles and tags stays text', async ({ app, page, library }) => {
  const markup = (name: string) => `<i id="${name}">${name}</i> &amp; #1`;
  const [text, title, tag, notes] = [markup('a'), markup('b'), markup('c'), markup('d')];
  await app.serve();
  await library.save(app.url, text, { title, tags: [tag], category: tag, notes });
  await page.goto(`${app.url}#/tags`);
  await library.row(tag).getByRole('link', { name: '1 prompt' }).click();
  await expect(library.total).toHaveText('1 prompt');
  for (const shown of [text, title, tag]) await expect(library.rows).toContainText(shown);

  await page.getByRole('link', { name: title }).click();
  await expect(page.getByRole('heading', { name: title })).toBeVisible();
  await expect(library.text('positive')).toContainText(text);
  await expect(library.details('prompt')).toContainText(notes);
  await expect(page.locator('i[id]')).toHaveCount(0);
});
