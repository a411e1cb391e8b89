import fc from 'fast-check';
import { expect, test } from 'vitest';
import { differences } from './differences';

const marked = (...texts: string[]) =>
  differences(texts).map((runs) => runs.filter((run) => run.differs).map((run) => run.text));

test('the words that not every text has are marked, a phrase as one', () => {
  expect(marked('A red fox at dusk', 'a snowy white owl at dusk')).toEqual([
    ['red fox'],
    ['snowy white owl'],
  ]);
});

test('punctuation and weights count, as they do for a text encoder', () => {
  expect(marked('(fox:1.2), dusk', '(fox:1.4); dusk')).toEqual([
    ['1.2', ','],
    ['1.4', ';'],
  ]);
});

test('a language without spaces is compared by its words', () => {
  expect(marked('森の狐', '森の猫')).toEqual([['狐'], ['猫']]);
});

test('the runs of any text spell that text', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.string(), fc.string({ unit: 'grapheme' }))), (texts) => {
      expect(differences(texts).map((runs) => runs.map((run) => run.text).join(''))).toEqual(texts);
    }),
    { seed: 7 },
  );
});
