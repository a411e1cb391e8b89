import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applied, inverse } from './edit';

const rating = fc.option(fc.integer({ min: 1, max: 5 }));
const tags = fc.subarray(['fox', 'ink', 'owl']);

test('an edit followed by its inverse leaves the marks as they were', () => {
  const category = fc.constantFrom(null, 'Animals', 'Places');
  const values = { rating, favorite: fc.boolean(), category };
  const marks = fc.record({ ...values, tags, collections: tags });
  const edits = fc.record(
    {
      ...values,
      add_tags: tags,
      remove_tags: tags,
      add_collections: tags,
      remove_collections: tags,
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(marks, edits, (before, edit) => {
      const after = applied(applied(before, edit), inverse(before, edit));
      const sorted = { tags: after.tags.toSorted(), collections: after.collections.toSorted() };
      expect({ ...after, ...sorted }).toEqual({ ...before });
    }),
    { seed: 1 },
  );
});

test('adding a tag that is there in another case leaves nothing to undo', () => {
  const before = { rating: null, favorite: false, category: null, tags: ['Fox'], collections: [] };
  expect(inverse(before, { add_tags: ['fOX'] })).toEqual({});
});
