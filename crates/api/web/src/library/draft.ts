import { hasName } from '../marks/edit';
import type { Parent, PromptChange, Variant } from './prompts';

/** What a form holds of a prompt or a variant. A blank text means none. */
export interface Draft {
  text: string;
  title: string;
  category: string;
  tags: string[];
  rating: number | null;
  notes: string;
}

/** The fields that hold one value, so that two edits to one of them can clash. */
export const FIELDS = {
  text: 'Positive',
  title: 'Title',
  category: 'Category',
  rating: 'Rating',
  notes: 'Notes',
};
export type Field = keyof typeof FIELDS;

export function draftOf(record: Partial<Parent & Variant> = {}): Draft {
  return {
    text: record.text ?? '',
    title: record.title ?? '',
    category: record.category ?? '',
    tags: [...(record.tags ?? [])],
    rating: record.rating ?? null,
    notes: record.notes ?? '',
  };
}

const differing = (one: Draft, other: Draft) =>
  (Object.keys(FIELDS) as Field[]).filter((field) => one[field] !== other[field]);
const lacking = (tags: string[], others: string[]) => tags.filter((tag) => !hasName(others, tag));
const pick = (draft: Draft, fields: Field[]): Partial<Draft> =>
  Object.fromEntries(fields.map((field) => [field, draft[field]]));

/** The edit that leads from one draft to another, touching nothing else. */
export function editBetween(from: Draft, to: Draft): { text?: string; change: PromptChange } {
  const { text, ...values } = pick(to, differing(from, to));
  const tags = { add_tags: lacking(to.tags, from.tags), remove_tags: lacking(from.tags, to.tags) };
  return { text, change: { ...values, ...tags } };
}

export function isSame(one: Draft, other: Draft): boolean {
  const tags = [...lacking(one.tags, other.tags), ...lacking(other.tags, one.tags)];
  return differing(one, other).length + tags.length === 0;
}

/** Lays my changes to `base` over theirs. A field that we both changed, and not alike, clashes. */
export function merge(base: Draft, mine: Draft, theirs: Draft) {
  const changed = differing(base, mine);
  const kept = lacking(theirs.tags, lacking(base.tags, mine.tags));
  const tags = [...kept, ...lacking(lacking(mine.tags, base.tags), kept)];
  return {
    draft: { ...theirs, ...pick(mine, changed), tags },
    clashes: changed.filter((field) => ![base[field], mine[field]].includes(theirs[field])),
  };
}
