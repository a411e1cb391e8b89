import { api, body } from '../api/client';
import { Resource } from '../api/resource.svelte';
import { poll } from '../api/watch.svelte';
import type { Host } from './runs';

const POLL_MS = 3000;

export const addressOf = ({ url }: Host) => url.replace(/^http:\/\//, '');

/** The hosts, read again and again, since no event tells of their state. Call it in a component. */
export function watchHosts() {
  const hosts = new Resource<Host[]>();
  const reload = () =>
    hosts.load(async (signal) => (await body(api.GET('/api/v1/hosts', { signal }))).items);
  poll(POLL_MS, reload);
  return { hosts, reload };
}
