import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wordDifference, type Stretch } from './word-difference';

const texts = (stretches: Stretch[], differs?: boolean) =>
  stretches.filter((part) => part.differs === (differs ?? part.differs)).map(({ text }) => text);

test('whole words are marked', () => {
  const [before, after] = wordDifference('blurry, bad hands', 'blurry, bad handles, text');
  expect(texts(before, true)).toEqual(['hands']);
  expect(texts(after, true)).toEqual(['handles, text']);
});

test('each side spells its own text, and what is unmarked is common to both', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', ',', '\n', '猫', '🦊') });
  fc.assert(
    fc.property(text, text, (one, other) => {
      const [before, after] = wordDifference(one, other);
      expect([texts(before).join(''), texts(after).join('')]).toEqual([one, other]);
      expect(texts(before, false).join('')).toBe(texts(after, false).join(''));
    }),
    { seed: 1 },
  );
});

test('long texts with nothing in common are marked whole', () => {
  const [before] = wordDifference('a,'.repeat(5000), 'b '.repeat(5000));
  expect(before).toEqual([{ text: 'a,'.repeat(5000), differs: true }]);
});
