import { expect, type FrameLocator, type Locator, type Page } from '@playwright/test';

/** The Send dialog as a user sees it. */
export class Sending {
  readonly dialog: Locator;
  readonly alert: Locator;

  constructor(readonly root: Page | FrameLocator) {
    this.dialog = root.getByRole('dialog', { name: 'Send to ComfyUI' });
    this.alert = this.dialog.getByRole('alert');
  }

  plane(side: 'positive' | 'negative'): Locator {
    return this.root.getByRole('button', { name: `Send the ${side} prompt to ComfyUI` });
  }

  button(name: string): Locator {
    return this.dialog.getByRole('button', { name, exact: true });
  }

  option(name: string): Locator {
    return this.dialog.getByRole('radio', { name });
  }

  change(side: 'positive' | 'negative', name: 'Before' | 'After'): Locator {
    const change = this.dialog.getByRole('region', { name: `Change of the ${side}` });
    return change.getByRole('group', { name });
  }

  async apply() {
    await this.button('Send').click();
    await expect(this.dialog).toBeHidden();
  }
}
