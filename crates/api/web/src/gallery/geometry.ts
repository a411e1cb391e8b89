export type Layout = 'grid' | 'masonry' | 'list';
export type Direction = 'left' | 'right' | 'up' | 'down';

export interface Shape {
  id: number;
  width?: number | null;
  height?: number | null;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A scroll position that outlives a change of layout or width: an item, and how far into it. */
export interface Anchor {
  id: number;
  index: number;
  fraction: number;
}

export const GAP = 6;

/** Masonry crops a picture that is more extreme than this, in either direction. */
const MAX_ASPECT = 2.5;

/**
 * Places items in equal columns, each in the column that is shortest so far. With equal heights
 * that is a grid, and with one column a list. Either way tops never decrease along the list, so
 * positions are found by binary search.
 */
export class Geometry {
  readonly columns: number;
  readonly #layout: Layout;
  readonly #gap: number;
  readonly #stride: number;
  readonly #rowHeight: number;
  readonly #bottoms: number[];
  readonly #placed: { id: number; column: number; y: number; height: number }[] = [];
  #tallest = 0;

  /** `cardSize` is the width that a card should have; a list's rows are in proportion to it. */
  constructor(layout: Layout, width: number, cardSize: number) {
    const list = layout === 'list';
    this.#layout = layout;
    this.#gap = list ? 0 : GAP;
    this.columns = list ? 1 : Math.max(1, Math.round(width / cardSize));
    this.#stride = (width + this.#gap) / this.columns;
    this.#rowHeight = Math.round(list ? 28 + cardSize / 5 : this.#stride - GAP);
    this.#bottoms = new Array<number>(this.columns).fill(0);
  }

  get count(): number {
    return this.#placed.length;
  }

  get height(): number {
    return Math.max(...this.#bottoms);
  }

  /** Places those of `items` that have no place yet; the earlier ones must not have changed. */
  extend(items: readonly Shape[]) {
    for (const item of items.slice(this.count)) {
      const y = Math.min(...this.#bottoms);
      const column = this.#bottoms.indexOf(y);
      const height = this.#heightOf(item);
      this.#placed.push({ id: item.id, column, y, height });
      this.#bottoms[column] = y + height + this.#gap;
      this.#tallest = Math.max(this.#tallest, height);
    }
  }

  box(index: number): Box {
    const { column, y, height } = this.#at(index);
    const x = Math.round(column * this.#stride);
    return { x, y, height, width: Math.round((column + 1) * this.#stride) - this.#gap - x };
  }

  /** The indexes of the items that lie, at least in part, between two heights. */
  between(top: number, bottom: number): number[] {
    const found = [];
    const end = this.#firstFrom(bottom);
    for (let index = this.#firstFrom(top - this.#tallest); index < end; index++) {
      const { y, height } = this.#at(index);
      if (y + height > top) found.push(index);
    }
    return found;
  }

  /** The item that an arrow key leads to. Sideways, an edge leads on in the list's order. */
  neighbour(index: number, direction: Direction): number {
    const { column, y, height } = this.#at(index);
    const step = direction === 'left' || direction === 'up' ? -1 : 1;
    const exists = (other: number) => other >= 0 && other < this.count;
    if (direction === 'up' || direction === 'down') {
      let other = index + step;
      while (exists(other) && this.#at(other).column !== column) other += step;
      return exists(other) ? other : index;
    }
    const middle = y + height / 2;
    const beside = this.between(middle - this.#gap, middle + 1).find(
      (other) => this.#at(other).column === column + step,
    );
    return beside ?? (exists(index + step) ? index + step : index);
  }

  /** The anchor for a scroll position; the very top has none. */
  anchorAt(top: number): Anchor | undefined {
    if (top <= 0 || this.count === 0) return undefined;
    const index = this.between(top, top + this.#gap + 1)[0] ?? this.count - 1;
    const { id, y, height } = this.#at(index);
    return { id, index, fraction: (top - y) / height };
  }

  /** The scroll position of an anchor. If its item has gone, the one in its place stands in. */
  topOf(anchor: Anchor | undefined): number {
    if (!anchor || this.count === 0) return 0;
    const found = this.#placed.findIndex(({ id }) => id === anchor.id);
    const { y, height } = this.#at(found >= 0 ? found : Math.min(anchor.index, this.count - 1));
    return y + anchor.fraction * height;
  }

  #heightOf({ width, height }: Shape): number {
    if (this.#layout !== 'masonry' || !width || !height) return this.#rowHeight;
    const aspect = Math.min(Math.max(height / width, 1 / MAX_ASPECT), MAX_ASPECT);
    return Math.round(this.#rowHeight * aspect);
  }

  #at(index: number) {
    const placed = this.#placed[index];
    if (!placed) throw new RangeError(`item ${index} has no place`);
    return placed;
  }

  /** The first item that starts at or below `y`. */
  #firstFrom(y: number): number {
    let [low, high] = [0, this.count];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#at(middle).y < y) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
