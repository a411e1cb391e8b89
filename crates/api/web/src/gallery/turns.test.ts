import { expect, test } from 'vitest';
import { Turns } from './turns';

test('urgent tasks start first, within the limit, and one that has left never starts', async () => {
  const turns = new Turns(2);
  const started: string[] = [];
  const take = (name: string, urgent = false) =>
    turns.take(
      () => started.push(name),
      () => urgent,
    );

  const endAbove = take('above');
  const leave = take('gone');
  take('below');
  take('further below');
  take('on screen', true);
  await Promise.resolve();
  expect(started).toEqual(['on screen', 'above']);

  leave();
  endAbove();
  endAbove();
  await Promise.resolve();
  expect(started).toEqual(['on screen', 'above', 'below']);
});
