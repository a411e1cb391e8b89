import { expect, test } from 'vitest';
import type { Generation } from '../api/client';
import { settingsOf } from './facts';

const absent = { status: 'absent' } as const;
const nothing: Generation = {
  positive: absent,
  negative: absent,
  loras: [],
  passes: [],
  warnings: [],
};

test('a setting in doubt has a row, and an absent one has none', () => {
  const evidence = {
    ...{ steps: absent, cfg: absent, sampler: absent, scheduler: absent, model: absent },
    seed: { status: 'ambiguous' },
    loras: { status: 'unresolved' },
  } as const;
  expect(settingsOf({ ...nothing, evidence })).toMatchObject([
    { label: 'LoRA', doubt: 'unresolved' },
    { label: 'Seed', doubt: 'ambiguous' },
  ]);
});
