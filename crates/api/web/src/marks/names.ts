import Album from '@lucide/svelte/icons/gallery-vertical-end';
import Shapes from '@lucide/svelte/icons/shapes';
import Tag from '@lucide/svelte/icons/tag';
import { api, body } from '../api/client';

/** The kinds of name that a person gives, with the words for each. */
export const NAMES = {
  tag: { path: '/api/v1/tags', title: 'Tags', prompt: 'Add a tag', icon: Tag },
  category: {
    path: '/api/v1/categories',
    title: 'Category',
    prompt: 'Set a category',
    icon: Shapes,
  },
  collection: {
    path: '/api/v1/collections',
    title: 'Collections',
    prompt: 'Add to a collection',
    icon: Album,
  },
} as const;

export type NameKind = keyof typeof NAMES;

export interface Suggestion {
  name: string;
  /** How many images and prompts have it. */
  uses: number;
}

const ASKED = 30;

/** The library's names that hold `q`, the likeliest first. */
export async function suggest(kind: NameKind, q: string, signal: AbortSignal) {
  const params = { query: { q, limit: ASKED } };
  const found: { items: { name: string; images: number; prompts?: number }[] } = await body(
    api.GET(NAMES[kind].path, { params, signal }),
  );
  return found.items.map(({ name, images, prompts = 0 }) => ({ name, uses: images + prompts }));
}
