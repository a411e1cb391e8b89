import type { Marks } from '../api/client';

/** A change that can be undone. What it leaves out stays. */
export interface Edit {
  rating?: number | null;
  favorite?: boolean;
  add_tags?: string[];
  remove_tags?: string[];
}

export type Editable = Pick<Marks, 'rating' | 'favorite' | 'tags'>;

export function hasTag(tags: string[], name: string): boolean {
  return tags.some((tag) => tag.toLowerCase() === name.toLowerCase());
}

export function applied<T extends Editable>(marks: T, edit: Edit): T {
  const { add_tags = [], remove_tags = [], ...values } = edit;
  const kept = marks.tags.filter((tag) => !hasTag(remove_tags, tag));
  return { ...marks, ...values, tags: [...kept, ...add_tags.filter((tag) => !hasTag(kept, tag))] };
}

/** The edit that takes `edit` back, touching nothing else. It is empty if `edit` changes nothing. */
export function inverse(before: Editable, edit: Edit): Edit {
  const after = applied(before, edit);
  const lost = before.tags.filter((tag) => !hasTag(after.tags, tag));
  const gained = after.tags.filter((tag) => !hasTag(before.tags, tag));
  return {
    ...(after.rating !== before.rating && { rating: before.rating }),
    ...(after.favorite !== before.favorite && { favorite: before.favorite }),
    ...(lost.length > 0 && { add_tags: lost }),
    ...(gained.length > 0 && { remove_tags: gained }),
  };
}

/** Whether marking an image can change whether it matches a search. */
export function dependsOnMarks(query: string): boolean {
  return /\b(tag:|rating:|note:|is:fav|is:untagged)/i.test(query);
}
