import type { ImageCard } from '../api/client';
import { isTyping, runPageKey } from '../ui/keys';
import { marks } from './marks.svelte';

export const RATINGS = [1, 2, 3, 4, 5];

/** Marks `image` as the key says. */
export function runMarkKey(event: KeyboardEvent, image: ImageCard) {
  if (event.repeat) return;
  const rate = (rating: number | null) => () => marks.edit(image, { rating });
  runPageKey(event, {
    ...Object.fromEntries(RATINGS.map((rating) => [rating, rate(rating)])),
    0: rate(null),
    p: () => marks.toggleFavorite(image),
    t: () => (marks.tagging = image),
  });
}

/** Undoes the last edit on Ctrl+Z or ⌘Z. A field keeps its own undo. */
export function runUndoKey(event: KeyboardEvent) {
  const chord = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey;
  if (!chord || event.key !== 'z' || isTyping(event)) return;
  event.preventDefault();
  marks.undo();
}
