import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Geometry, type Layout, type Shape } from './geometry';
import { MAX_HEIGHT, scrollWindow } from './scroll-window';

fc.configureGlobal({ seed: 7 });

const side = fc.option(fc.integer({ min: 1, max: 9000 }));
const scenes = fc.record({
  layout: fc.constantFrom<Layout>('grid', 'masonry', 'list'),
  width: fc.integer({ min: 200, max: 3800 }),
  cardSize: fc.integer({ min: 80, max: 480 }),
  items: fc
    .array(fc.record({ width: side, height: side }), { minLength: 1, maxLength: 120, size: 'max' })
    .map((sizes) => sizes.map((size, id) => ({ ...size, id }))),
});

const squares = (count: number) => Array.from({ length: count }, (_, id) => ({ id }));

function laidOut(scene: { layout: Layout; width: number; cardSize: number; items: Shape[] }) {
  const geometry = new Geometry(scene.layout, scene.width, scene.cardSize);
  geometry.extend(scene.items);
  return { geometry, boxes: scene.items.map((_, index) => geometry.box(index)) };
}

test('cards stay inside the width and never overlap', () => {
  fc.assert(
    fc.property(scenes, (scene) => {
      const { boxes } = laidOut(scene);
      return boxes.every(
        (a, index) =>
          a.x + a.width <= scene.width &&
          boxes
            .slice(index + 1)
            .every((b) => b.y >= a.y + a.height || b.x >= a.x + a.width || a.x >= b.x + b.width),
      );
    }),
  );
});

test('the search for visible cards finds what looking at every card finds', () => {
  fc.assert(
    fc.property(scenes, fc.nat(4000), fc.nat(1500), (scene, top, extent) => {
      const { geometry, boxes } = laidOut(scene);
      const visible = boxes.flatMap(({ y, height }, index) =>
        y + height > top && y < top + extent ? [index] : [],
      );
      expect(geometry.between(top, top + extent)).toEqual(visible);
    }),
  );
});

test('laying out page by page gives the same places as all at once', () => {
  fc.assert(
    fc.property(scenes, fc.nat(120), (scene, cut) => {
      const { geometry } = laidOut({ ...scene, items: scene.items.slice(0, cut) });
      geometry.extend(scene.items);
      expect(scene.items.map((_, index) => geometry.box(index))).toEqual(laidOut(scene).boxes);
    }),
  );
});

test('an anchor leads back to its scroll position', () => {
  fc.assert(
    fc.property(scenes, fc.nat(4000), (scene, top) => {
      const { geometry } = laidOut(scene);
      expect(geometry.topOf(geometry.anchorAt(top))).toBeCloseTo(top);
    }),
  );
});

test('an anchor follows its image when others arrive above it', () => {
  const scene = { layout: 'list' as const, width: 500, cardSize: 160 };
  const anchor = laidOut({ ...scene, items: squares(50) }).geometry.anchorAt(630);
  const after = laidOut({ ...scene, items: [{ id: 90 }, { id: 91 }, ...squares(50)] });
  expect(after.geometry.topOf(anchor)).toBeCloseTo(630 + 2 * 60);
});

test('arrow keys move within a grid, wrap at its sides and stop at its ends', () => {
  const { geometry } = laidOut({ layout: 'grid', width: 800, cardSize: 200, items: squares(10) });
  const around = (index: number) =>
    (['left', 'right', 'up', 'down'] as const).map((way) => geometry.neighbour(index, way));
  expect(around(0)).toEqual([0, 1, 0, 4]);
  expect(around(4)).toEqual([3, 5, 0, 8]);
  expect(around(7)).toEqual([6, 8, 3, 7]);
  expect(around(9)).toEqual([8, 9, 5, 9]);
});

test('every part of a list taller than a browser allows can be scrolled to', () => {
  const { geometry } = laidOut({
    layout: 'grid',
    width: 400,
    cardSize: 400,
    items: squares(200_000),
  });
  expect(geometry.height).toBeGreaterThan(2 ** 25);
  const [viewport, end] = [900, geometry.height - 900];
  let origin = 0;
  const downwards = Array.from({ length: 2001 }, (_, step) => Math.round((end * step) / 2000));
  for (const top of [...downwards, ...downwards.toReversed()]) {
    const window = scrollWindow(origin, top, geometry.height);
    origin = window.origin;
    expect(window.height).toBe(MAX_HEIGHT);
    expect(top - origin).toBeGreaterThanOrEqual(0);
    expect(top - origin + viewport).toBeLessThanOrEqual(window.height);
  }
  expect(origin).toBe(0);
});
