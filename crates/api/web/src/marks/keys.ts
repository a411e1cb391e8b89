import type { ImageCard } from '../api/client';
import { runPageKey } from '../ui/keys';
import { RATINGS } from './edit';
import { marks } from './marks.svelte';
import type { NameKind } from './names';

/** A held trash key goes no faster than pictures can be seen. */
const REPEAT_MS = 250;
let trashedAt = 0;

/** What the culling keys act on. */
export interface Target {
  rate(rating: number | null): unknown;
  toggleFavorite(): unknown;
  /** Asks for a name to give. */
  name(kind: NameKind): unknown;
  trash(): unknown;
}

export function imageTarget(image: ImageCard, trash: () => void): Target {
  return {
    rate: (rating) => marks.edit(image, { rating }),
    toggleFavorite: () => marks.toggleFavorite(image),
    name: (kind) => (marks.naming = { image, kind }),
    trash: () => image.trashed || trash(),
  };
}

/** Marks or trashes `target` as the key says. */
export function runMarkKey(event: KeyboardEvent, target: Target) {
  function trash() {
    if (event.repeat && event.timeStamp - trashedAt < REPEAT_MS) return;
    trashedAt = event.timeStamp;
    target.trash();
  }
  runPageKey(event, { Delete: trash, Backspace: trash });
  if (event.repeat) return;
  runPageKey(event, {
    ...Object.fromEntries(RATINGS.map((rating) => [rating, () => target.rate(rating)])),
    0: () => target.rate(null),
    p: () => target.toggleFavorite(),
    t: () => target.name('tag'),
    c: () => target.name('collection'),
  });
}
