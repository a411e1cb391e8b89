import { expect, type Locator, type Page } from '@playwright/test';
import { pressKeys } from './keys';

/** The workspace as a user sees it. */
export class Workspace {
  readonly search: Locator;
  readonly total: Locator;
  readonly gallery: Locator;
  readonly cards: Locator;
  readonly viewer: Locator;
  readonly selection: Locator;
  readonly inspector: Locator;

  constructor(readonly page: Page) {
    this.search = page.getByRole('combobox', { name: 'Search', exact: true });
    this.total = page.getByTestId('total');
    this.gallery = page.getByTestId('gallery');
    this.cards = this.gallery.getByRole('link');
    this.selection = page.getByRole('region', { name: 'Selection' });
    this.viewer = page.getByRole('dialog', { name: 'Viewer' });
    this.inspector = page.getByRole('complementary', { name: 'Details' });
  }

  /** Opens an address and waits until the list has reached its full length. */
  async open(url: string, images: number) {
    await this.page.goto(url);
    await expect(this.total).toHaveText(new RegExp(`^${images.toLocaleString('en-US')} image`));
  }

  card(name: string): Locator {
    return this.cards.filter({ has: this.page.getByText(name, { exact: true }) });
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  folder(name: string): Locator {
    return this.page
      .getByRole('treeitem')
      .filter({ has: this.page.getByText(name, { exact: true }) });
  }

  prompt(side: 'positive' | 'negative'): Locator {
    return this.inspector.getByRole('region', { name: `${side} prompt` });
  }

  tab(name: string): Locator {
    return this.page.getByRole('button', { name: new RegExp(`^${name}( [\\d,]+)?$`) });
  }

  async press(...keys: string[]) {
    await pressKeys(this.page, keys);
  }

  /** The files that the server finds for a search. */
  async found(q: string): Promise<string[]> {
    const url = new URL('api/v1/images', this.page.url()).href;
    const answer = await this.page.request.get(url, { params: { q } });
    return ((await answer.json()) as { items: { path: string }[] }).items.map(({ path }) => path);
  }

  async expectCards(...names: string[]) {
    await expect(this.cards).toHaveCount(names.length);
    await expect(this.cards).toContainText(names);
  }

  async expectViewing(name: string) {
    await expect(this.viewer.getByRole('heading', { name, exact: true })).toBeVisible();
  }

  /** Scrolls, and waits until the page has drawn the result. */
  async scrollBy(pixels: number) {
    await this.gallery.evaluate(async (gallery, pixels) => {
      gallery.scrollTop += pixels;
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    }, pixels);
  }

  /** Which cards are on screen, and at what height. */
  onScreen(): Promise<string[]> {
    return this.gallery.evaluate((gallery) => {
      const view = gallery.getBoundingClientRect();
      return [...gallery.querySelectorAll('a')].flatMap((card) => {
        const { top, bottom } = card.getBoundingClientRect();
        const visible = bottom > view.top && top < view.bottom;
        return visible ? [`${card.textContent?.trim()} at ${Math.round(top)}`] : [];
      });
    });
  }
}
