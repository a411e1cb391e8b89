import { expect, test } from 'vitest';
import { libraryHash, matching, parseList, parsePrompt, type ListView } from './address';

const queryOf = (hash: string) => hash.split('?')[1] ?? '';

test('a list survives its address', () => {
  const view: ListView = {
    q: '100% "a&b"',
    category: 'x=y',
    tag: ['a, b', '#猫'],
    any: true,
    rating: 4,
    archived: true,
    sort: 'uses',
  };
  expect(parseList(queryOf(libraryHash(view)))).toEqual(view);
});

test('nonsense falls back to the defaults, which are not written', () => {
  expect(libraryHash(parseList('rating=9&sort=toString&tag=&any=no'))).toBe('#/library');
  expect(parsePrompt('prompt=-1')).toBeUndefined();
  expect(parsePrompt('prompt=3&variant=none&compare=x')).toEqual({ prompt: 3, variant: 'none' });
});

test('filters hold for both sides of an OR', () => {
  expect(matching(parseList('q=fox+OR+owl&rating=3')).q).toBe('rating:>=3 (fox OR owl)');
});
