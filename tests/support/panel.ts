import type { Locator, Page } from '@playwright/test';

/** The library panel of the one node that shows one, as a user sees it. */
export class Panel {
  readonly library: Locator;
  readonly search: Locator;
  readonly rows: Locator;
  readonly preview: Locator;
  readonly use: Locator;

  constructor(readonly page: Page) {
    this.library = page.getByRole('region', { name: 'Library', exact: true });
    this.search = this.library.getByRole('combobox', { name: 'Search the library' });
    this.rows = this.library.getByRole('listbox', { name: 'Prompts' }).getByRole('option');
    this.preview = this.library.getByRole('group', { name: 'Preview' });
    this.use = this.preview.getByRole('button', { name: 'Use' });
  }

  field(name: 'Category' | 'Tags'): Locator {
    return this.page.getByRole('combobox', { name, exact: true });
  }

  suggestion(text: string): Locator {
    return this.page.locator('.pt-suggestions').getByRole('option').filter({ hasText: text });
  }
}
