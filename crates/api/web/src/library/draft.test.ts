import { expect, test } from 'vitest';
import { draftOf, editBetween, isSame, merge } from './draft';

const base = draftOf({ title: 'Fox', tags: ['red', 'old'], rating: 3 });

test('an edit names only what changed', () => {
  const mine = { ...base, rating: null, tags: ['RED', 'new'] };
  expect(editBetween(base, mine)).toEqual({
    change: { rating: null, add_tags: ['new'], remove_tags: ['old'] },
  });
  expect(isSame(base, { ...base, tags: ['old', 'Red'] })).toBe(true);
});

test('changes to different fields and tags are all kept', () => {
  const mine = { ...base, title: 'Vixen', rating: 5, tags: ['red', 'mine'] };
  const theirs = { ...base, notes: 'dusk', rating: 5, tags: ['old', 'theirs'] };
  expect(merge(base, mine, theirs)).toEqual({
    draft: { ...base, title: 'Vixen', notes: 'dusk', rating: 5, tags: ['theirs', 'mine'] },
    clashes: [],
  });
});

test('a field that both changed clashes, and keeps what was typed', () => {
  const { draft, clashes } = merge(base, { ...base, title: 'Mine' }, { ...base, title: '' });
  expect([draft.title, clashes]).toEqual(['Mine', ['title']]);
});
