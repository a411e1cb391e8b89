import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applied, inverse } from './edit';

const rating = fc.option(fc.integer({ min: 1, max: 5 }));
const tags = fc.subarray(['fox', 'ink', 'owl']);

test('an edit followed by its inverse leaves the marks as they were', () => {
  const marks = fc.record({ rating, favorite: fc.boolean(), tags });
  const edits = fc.record(
    { rating, favorite: fc.boolean(), add_tags: tags, remove_tags: tags },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(marks, edits, (before, edit) => {
      const after = applied(applied(before, edit), inverse(before, edit));
      expect({ ...after, tags: after.tags.toSorted() }).toEqual({ ...before });
    }),
    { seed: 1 },
  );
});

test('adding a tag that is there in another case leaves nothing to undo', () => {
  const before = { rating: null, favorite: false, tags: ['Fox'] };
  expect(inverse(before, { add_tags: ['fOX'] })).toEqual({});
});
