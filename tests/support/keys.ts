import { expect, type Page } from '@playwright/test';

export async function pressKeys(page: Page, keys: string[]) {
  for (const key of keys) {
    await page.keyboard.press(key);
    // The browser hides a dialog at once, and tells the page a moment later.
    if (key === 'Escape') await expect(page.locator('dialog:not([open])')).toHaveCount(0);
  }
}
