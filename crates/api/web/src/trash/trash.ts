import { api, body, type InTrash, type TrashItem } from '../api/client';
import { paced } from '../api/pace';
import { Resource } from '../api/resource.svelte';
import type { FetchPage } from '../gallery/feed';

const RELOAD_REST_MS = 1000;

export const listTrash: FetchPage<TrashItem> = (query, signal) =>
  body(api.GET('/api/v1/trash', { params: { query }, signal }));

export function planEmptying(which: InTrash, signal: AbortSignal) {
  return body(api.POST('/api/v1/trash/empty/plan', { body: { which }, signal }));
}

const total = new Resource<number>();

/** How many files are in the trash, for the sidebar. */
export const trash = {
  count: () => total.value ?? 0,
  reload: paced(RELOAD_REST_MS, () =>
    total.load(async (signal) => (await listTrash({ limit: 1 }, signal)).total),
  ),
};
