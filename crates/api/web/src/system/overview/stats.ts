import { api, body } from '../../api/client';

export const readStats = (signal: AbortSignal) => body(api.GET('/api/v1/stats', { signal }));
export type Stats = Awaited<ReturnType<typeof readStats>>;

export const readHealth = (signal: AbortSignal) =>
  body(api.GET('/api/v1/system/health', { signal }));
export type Check = NonNullable<Awaited<ReturnType<typeof readHealth>>['report']>['checks'][number];
