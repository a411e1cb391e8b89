import { expect, test } from 'vitest';
import { formatLength } from './format';

test.each([
  [200, 0, '0:01'],
  [59_600, 0, '1:00'],
  [65_240, 1, '1:05.2'],
  [12_000, 1, '0:12.0'],
  [3_725_000, 0, '1:02:05'],
])('%i ms to %i decimals is a length of %s', (ms, decimals, length) => {
  expect(formatLength(ms, decimals)).toBe(length);
});
