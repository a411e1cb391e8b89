import { expect, test } from 'vitest';
import { hashOf, stateOf } from './address';

test.each([
  ['images', '', '#/images'],
  ['images', 'image=4&layout=list&q=a+%26+b+', '#/images?q=a+%26+b&layout=list'],
  ['images', 'source=2&folder=a&sort=name', '#/images?source=2&folder=a&sort=name'],
  ['library', 'sort=uses&tag=a&tag=b&q=fox', '#/library?q=fox&tag=a&tag=b&sort=uses'],
])('a view of %s at "%s" opens %s', (page, query, hash) => {
  const state = stateOf(page, query);
  expect(state && hashOf(state)).toBe(hash);
});

test('other pages cannot be saved', () => {
  expect(stateOf('activity', '')).toBeUndefined();
  expect(stateOf('library', 'prompt=3')).toBeUndefined();
});
