import { expect, type Locator, type Page } from '@playwright/test';
import { pressKeys } from './keys';

/** The Library and Tags pages as a user sees them. */
export class Library {
  readonly total: Locator;
  readonly rows: Locator;
  readonly dialog: Locator;
  readonly variants: Locator;

  constructor(readonly page: Page) {
    this.total = page.getByTestId('prompts');
    this.rows = page
      .getByRole('list', { name: /^(Prompts|Tags|Categories)$/ })
      .locator('> [aria-posinset]');
    this.dialog = page.locator('dialog:modal');
    this.variants = page.getByRole('region', { name: 'Variants' });
  }

  /** Saves a prompt as a script would, and gives the address of its page. */
  async save(url: string, text: string, details: object = {}): Promise<string> {
    const answer = await this.page.request.post(`${url}api/v1/prompts`, {
      data: { text, details },
    });
    await expect(answer).toBeOK();
    const { prompt } = (await answer.json()) as { prompt: { id: number } };
    return `${url}#/library?prompt=${prompt.id}`;
  }

  row(text: string): Locator {
    return this.rows.filter({ has: this.page.getByText(text, { exact: true }) });
  }

  text(side: 'positive' | 'negative'): Locator {
    return this.page.getByRole('region', { name: `${side} prompt` });
  }

  details(noun: 'prompt' | 'variant'): Locator {
    return this.page.getByRole('region', { name: `Details of the ${noun}` });
  }

  field(name: string): Locator {
    const named = { name, exact: true };
    return this.dialog.getByRole('textbox', named).or(this.dialog.getByRole('combobox', named));
  }

  /** Presses a button, of the open dialog if there is one. */
  async click(name: string) {
    const within = (await this.dialog.count()) > 0 ? this.dialog : this.page;
    await within.getByRole('button', { name, exact: true }).click();
  }

  /** Presses the button that ends a dialog, and waits until that has closed. */
  async finish(name: string) {
    await this.dialog.getByRole('button', { name, exact: true }).click();
    await expect(this.dialog).toHaveCount(0);
  }

  async press(...keys: string[]) {
    await pressKeys(this.page, keys);
  }

  async expectRows(...texts: string[]) {
    await expect(this.rows).toHaveCount(texts.length);
    await expect(this.rows).toContainText(texts);
  }
}
