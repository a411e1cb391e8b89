import { api, body } from '../../api/client';
import { Reading } from '../reading';

const read = (signal: AbortSignal) => body(api.GET('/api/v1/backups', { signal }));
export type Backup = Awaited<ReturnType<typeof read>>['backups'][number];

/** The backups and their schedule. `BackupAlert`, which is on every page, keeps them current. */
export const backups = new Reading(read);

export const REASONS: Record<Backup['reason'], string> = {
  manual: 'On request',
  daily: 'Daily',
  maintenance: 'Before maintenance',
  import: 'Before an import',
  restore: 'Before a restore',
  repair: 'Before a repair',
  migration: 'Before an upgrade',
};
