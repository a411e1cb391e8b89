import { api, body } from '../../api/client';
import { Reading } from '../reading';

/** The server's version, machine and optional programs. */
export const diagnostics = new Reading((signal) =>
  body(api.GET('/api/v1/system/diagnostics', { signal })),
);
