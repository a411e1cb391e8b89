import { expect, test } from 'vitest';
import { usualCanvas, usualDestination, type Canvas, type Destination } from './choices';

function node(id: string, wiring: Destination['wiring'], value: string | null = ''): Destination {
  const fields = [{ name: 'text', value }];
  const positive = { node: id, class: '', title: '', fields, prepend: '', append: '' };
  return { id, label: id, takes: ['positive'], wiring, positive, negative: null };
}

function canvas(id: string, ...destinations: Destination[]): Canvas {
  return { id, workflow: 'Foxes', address: '', visible: false, problem: null, destinations };
}

test('a window is preselected only if it surrounds the page, is alone or was last used', () => {
  const [a, b] = [canvas('a'), canvas('b')];
  expect(usualCanvas([a], undefined, {})).toBe(a);
  expect(usualCanvas([a, b], undefined, { canvas: 'closed' })).toBeUndefined();
  expect(usualCanvas([a, b], undefined, { canvas: 'b' })).toBe(b);
  expect(usualCanvas([a, b], 'a', { canvas: 'b' })).toBe(a);
});

test('a node is preselected only if it is alone or was last used, and its role is known', () => {
  const last = { canvas: 'a', workflow: 'Foxes', destinations: { positive: '2' } };
  const usual = (used: object, ...nodes: Destination[]) =>
    usualDestination(canvas('a', ...nodes), 'positive', used)?.id;
  const two = [node('1', 'traced'), node('2', 'traced')];
  expect(usual({}, ...two)).toBeUndefined();
  expect(usual(last, ...two)).toBe('2');
  expect(usual({ ...last, workflow: 'Owls' }, ...two)).toBeUndefined();
  expect(usual(last, node('1', 'usual'), node('2', 'traced', null))).toBe('1');
  expect(usual(last, node('2', 'unknown'))).toBeUndefined();
});
