import { api, body } from '../api/client';
import type { components } from '../api/schema';
import { formatDuration } from '../ui/format';

type Schemas = components['schemas'];
export type RunList = Schemas['RunList'];
export type Run = Schemas['RunItem'];
export type Gap = Schemas['RunGap'];
export type RunDetail = Schemas['RunDetail'];
export type Context = Schemas['RunContext'];
export type Outcome = Schemas['RunOutcome'];
export type Erasure = Schemas['EraseRuns'];
export type Host = Schemas['FollowedHost'];

export const OUTCOMES: Record<Outcome, string> = {
  succeeded: 'Succeeded',
  failed: 'Failed',
  interrupted: 'Interrupted',
  running: 'Running',
  unfinished: 'Unfinished',
  unknown: 'Unknown outcome',
};

export const readRun = (id: number, signal: AbortSignal) =>
  body(api.GET('/api/v1/runs/{id}', { params: { path: { id } }, signal }));

export function durationOf({ started_at, finished_at }: Run): string | undefined {
  if (started_at === null || finished_at === null || finished_at < started_at) return undefined;
  return formatDuration(finished_at - started_at);
}
