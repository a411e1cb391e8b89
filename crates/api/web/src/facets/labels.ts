import type { components } from '../api/schema';
import { modelName } from '../ui/format';

export type Facets = components['schemas']['Facets'];
export type FacetCounts = components['schemas']['FacetCounts'];
export type Facet = FacetCounts['facet'];

export const TITLES: Record<Facet, string> = {
  model: 'Model',
  lora: 'LoRA',
  sampler: 'Sampler',
  scheduler: 'Scheduler',
  node: 'Node',
  tag: 'Tag',
  folder: 'Folder',
  date: 'Date',
};

// A date arrives as the server's own calendar has it, so no time zone may shift it.
const months = new Intl.DateTimeFormat(undefined, {
  year: 'numeric',
  month: 'long',
  timeZone: 'UTC',
});
const days = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });

/** A field's value as a list shows it. */
export function valueLabel(field: string, value: string): string {
  if (field === 'model' || field === 'lora') return modelName(value) || value;
  if (field === 'folder') return value || 'Top folder';
  if (field !== 'date' || !/^\d{4}(-\d\d){1,2}$/.test(value)) return value;
  return (value.length > 7 ? days : months).format(new Date(value));
}

/** Labels for a list of values. Those that would look alike are spelt in full. */
export function valueLabels(field: string, values: string[]): string[] {
  const labels = values.map((value) => valueLabel(field, value));
  const isUnique = (label: string) => labels.indexOf(label) === labels.lastIndexOf(label);
  return labels.map((label, index) => (isUnique(label) ? label : (values[index] ?? label)));
}
