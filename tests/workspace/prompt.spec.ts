import { Library } from '../support/library';
import { node } from '../support/png';
import { expect, test } from '../support/test';

test('a prompt is written, found to exist, reworded and edited', async ({ app, page, library }) => {
  await app.serve();
  await page.goto(`${app.url}#/library`);
  await library.click('Write a prompt');
  await library.field('positive').fill('a red fox');
  await library.field('Title').fill('Fox');
  await library.press('Escape');
  await expect(library.dialog).toHaveCount(0);
  await library.press('n');
  await expect(library.field('Title')).toHaveValue('Fox');
  await library.field('Add a tag').fill('typed without Enter');
  await library.finish('Save');
  await expect(page.getByRole('heading', { name: 'Fox' })).toBeVisible();
  await expect(library.details('prompt')).toContainText('typed without Enter');
  await expect(page.getByText('Saved, but has no images')).toBeVisible();

  await library.click('Edit the prompt');
  await library.field('positive').fill('a red fox at dusk');
  await library.field('Notes').fill('Try more steps');
  await library.finish('Save');
  await expect(library.text('positive')).toContainText('a red fox at dusk');
  await expect(library.details('prompt')).toContainText('Try more steps');

  await library.click('Back to the Library');
  await library.click('New prompt');
  await library.field('positive').fill(' A RED FOX AT DUSK');
  await library.field('negative').fill('blurry');
  await library.field('Title').fill('Vixen');
  await library.click('Save');
  await expect(library.dialog).toContainText('already in the library. The negative was added');
  await expect(library.dialog).toContainText('Fox');
  await library.finish('Apply my details');
  await expect(page.getByRole('heading', { name: 'Vixen' })).toBeVisible();
  await expect(library.text('negative')).toContainText('blurry');
  await expect(library.details('prompt')).toContainText('Try more steps');
});

test('variants filter one gallery, and are compared', async ({ app, page, workspace, library }) => {
  const positive = 'a red fox';
  app.save('hands.png', { positive, negative: 'blurry, bad hands', seed: 1 });
  app.save('paws.png', { positive, negative: 'blurry, extra paws', seed: 2 });
  app.save('empty.png', { positive, negative: '', seed: 3 });
  app.save('unknown.png', { positive, seed: 4, nodes: { 3: node('Mystery', {}) } });
  app.save('owl.png', { positive: 'an owl', seed: 5 });
  await app.serve();
  await workspace.open(app.url, 5);
  await workspace.card('hands.png').click();
  await page.getByRole('link', { name: 'Open in the Library' }).click();
  await expect(workspace.viewer).toBeHidden();
  await expect(library.text('negative')).toContainText('blurry, bad hands');
  await workspace.expectCards('hands.png');

  const variant = (name: string) =>
    library.variants.getByRole('listitem').filter({ hasText: name });
  await variant('extra paws').getByRole('button', { name: 'Compare' }).click();
  await page.reload();
  await expect(library.text('negative')).toContainText(['blurry, bad hands', 'blurry, extra paws']);
  await expect(page.locator('mark')).toHaveText(['bad hands', 'extra paws']);
  await workspace.expectCards('paws.png', 'hands.png');
  await workspace.card('paws.png').click();
  await workspace.expectViewing('paws.png');
  await library.press('Escape');
  await expect(page.getByRole('group', { name: 'Comparison' })).toBeVisible();

  await variant('Empty negative').click();
  await expect(library.text('negative')).toContainText('Left empty');
  await workspace.expectCards('empty.png');
  await variant('Unknown negative').click();
  await expect(library.text('negative')).toContainText('Unknown');
  await workspace.expectCards('unknown.png');
  await variant('All variants').click();
  await workspace.expectCards('unknown.png', 'empty.png', 'paws.png', 'hands.png');

  await library.click('Add a negative');
  await library.field('negative').fill('watermark');
  await library.finish('Add');
  await expect(variant('watermark')).toContainText('No images yet');
  await expect(page.getByText('Saved, but has no images')).toBeVisible();
  await library.click('Edit the variant');
  await library.field('Title').fill('Clean');
  await library.finish('Save');
  await expect(variant('watermark')).toContainText('Clean');
  await expect(page.getByRole('heading', { name: positive })).toBeVisible();

  await library.click('Delete the variant');
  await library.finish('Delete');
  await expect(variant('watermark')).toBeHidden();
  await library.click('Undo');
  await expect(variant('watermark')).toContainText('Clean');
});

test('edits in two tabs at once lose nothing', async ({ app, context, page, library }) => {
  await app.serve();
  const url = await library.save(app.url, 'a red fox', { title: 'Fox' });
  const other = new Library(await context.newPage());
  for (const [tab, name] of [
    [library, 'first'],
    [other, 'second'],
  ] as const) {
    await tab.page.goto(url);
    await tab.click('Edit the prompt');
    await tab.field('Title').fill(`${name} title`);
    await tab.field('Notes').fill(`${name} note`);
    await tab.field('Add a tag').fill(`${name} tag`);
  }
  await other.field('Title').focus();
  await other.click('4 stars');
  await other.finish('Save');

  await library.click('Save');
  const theirs = (field: string) =>
    page.getByRole('group', { name: `${field} as saved elsewhere` });
  await expect(theirs('Title')).toContainText('second title');
  await expect(library.field('Title')).toHaveValue('first title');
  await library.click('Keep both');
  await library.finish('Save mine');

  await other.page.bringToFront();
  await expect(other.page.getByRole('heading', { name: 'first title' })).toBeVisible();
  await expect(other.details('prompt')).toContainText(/first tag.*second tag/);
  await expect(other.details('prompt')).toContainText('second note first note');
  await expect(other.details('prompt').getByRole('button', { pressed: true })).toHaveAccessibleName(
    '4 stars',
  );
});

test('a deleted prompt comes back with all that it had', async ({ app, page, library }) => {
  await app.serve();
  const url = await library.save(app.url, 'a red fox', { tags: ['animal'], notes: 'keep' });
  await page.goto(url);
  await library.click('Add a negative');
  await library.finish('Add an empty negative');
  await library.click('Delete the prompt');
  await expect(library.dialog).toContainText('Delete 1 prompt and 1 variant?');
  await library.finish('Delete');
  await expect(library.total).toHaveText('0 prompts');
  await page.goBack();
  await expect(page.getByText('There is no such prompt')).toBeVisible();

  await library.press('Control+z');
  await expect(library.details('prompt')).toContainText(/animal\s*keep/);
  await expect(library.text('negative')).toContainText('Left empty');
});
