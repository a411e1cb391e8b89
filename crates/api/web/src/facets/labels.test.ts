import { expect, test } from 'vitest';
import { valueLabels } from './labels';

test('models that differ only in their folder or extension are told apart', () => {
  const models = ['sd/base.ckpt', 'xl\\base.safetensors', 'flux/dev.gguf'];
  expect(valueLabels('model', models)).toEqual(['sd/base.ckpt', 'xl\\base.safetensors', 'dev']);
});

test('a range of dates is shown as it was typed', () => {
  expect(valueLabels('date', ['>=2026-03', '2026'])).toEqual(['>=2026-03', '2026']);
});
