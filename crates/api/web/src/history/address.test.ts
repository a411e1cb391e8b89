import { expect, test } from 'vitest';
import { historyHash, matching, parseHistory } from './address';

test('an address keeps what makes sense, and drops the rest', () => {
  const view = parseHistory('q=red+fox&outcome=lost&host=2&from=2026-13-01&to=2026-03-31&run=x');
  expect(historyHash(view)).toBe('#/history?q=red+fox&host=2&to=2026-03-31');
});

test('a span of days includes all of its last one', () => {
  const { from, to } = matching({ from: '2026-03-31', to: '2026-03-31' });
  expect([from, to]).toEqual([new Date(2026, 2, 31).getTime(), new Date(2026, 3, 1).getTime()]);
});
