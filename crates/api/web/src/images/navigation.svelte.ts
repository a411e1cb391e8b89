import { Preference } from '../shell/preference.svelte';
import { router } from '../shell/router.svelte';
import { parseView, viewHash, type View } from './view';

const cardSize = new Preference('card-size', innerWidth < 600 ? 120 : 220);

/** The view of a page's images, and the ways to change it. */
export class Navigation {
  readonly view: View;

  /** The width that a card should have, in pixels. */
  readonly cardSize = cardSize;

  readonly #address: (view: View) => string;

  /** `read` takes the view from the present address, and `address` is its inverse. */
  constructor(read: () => View, address: (view: View) => string) {
    this.view = $derived(read());
    this.#address = address;
  }

  hash(change: Partial<View>): string {
    return this.#address({ ...this.view, ...change });
  }

  /** Shows other images, from their start. */
  filter(change: Partial<View>) {
    router.push(this.hash({ image: undefined, ...change }));
  }

  /** Searches all folders, from any page. */
  search(q: string) {
    this.filter({ q, source: undefined, folder: '' });
  }

  /** Like `filter`, but as a correction of the present history entry. */
  refine(change: Partial<View>) {
    router.replace(this.hash(change), {});
  }

  arrange(layout: View['layout']) {
    router.push(this.hash({ layout }), { anchor: router.anchor });
  }

  openImage(image: number) {
    router.push(this.hash({ image }), { anchor: router.anchor, overlay: true });
  }

  stepTo(image: number) {
    router.replace(this.hash({ image }));
  }

  closeImage() {
    router.dismiss(this.hash({ image: undefined }));
  }
}

/** The Images page's view. */
export const navigation = new Navigation(
  () => parseView(router.page === 'images' ? router.query : ''),
  viewHash,
);
