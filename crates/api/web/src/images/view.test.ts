import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldQuery, parseView, promptQuery, viewHash, type View } from './view';

test('any view survives the address', () => {
  const text = fc.string({ unit: 'grapheme' });
  const views = fc.record<View>({
    q: fc.oneof(text, fc.string()),
    source: fc.nat(),
    folder: text,
    sort: fc.constantFrom('newest', 'name-desc'),
    layout: fc.constantFrom('grid', 'masonry', 'list'),
    image: fc.option(fc.nat(), { nil: undefined }),
  });
  fc.assert(
    fc.property(views, (view) => {
      const { hash } = new URL(viewHash(view), 'http://localhost/');
      expect(parseView(hash.slice('#/images?'.length))).toEqual(view);
    }),
    { seed: 7 },
  );
});

test('nonsense in the address gives the default view', () => {
  const view = parseView('sort=toString&layout=x&image=-1&source=1e3&folder=a&%=%');
  expect(viewHash(view)).toBe('#/images');
});

test.each([
  ['seed', '18446744073709551615', 'seed:18446744073709551615'],
  ['model', 'sd xl/base (v2).ckpt', 'model:"sd xl/base (v2).ckpt"'],
  ['lora', 'a "very long name" b', 'lora:"a ""very long name"" b"'],
  ['node', 'Say “hello there”', 'node:"Say ““hello there””"'],
  ['name', '=1', 'name:"=1"'],
])('a search for the %s %s is one term', (field, value, query) => {
  expect(fieldQuery(field, value)).toBe(query);
});

test('a prompt is searched for in the parts that can be quoted', () => {
  expect(promptQuery('positive', 'a sign, "OPEN"\n-dusk')).toBe('"a sign," "OPEN" "-dusk"');
  expect(promptQuery('negative', 'low quality\r\ntext')).toBe('neg:"low quality" neg:"text"');
  expect(promptQuery('positive', '狐'.repeat(5000))).toHaveLength(502);
});
