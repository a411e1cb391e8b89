import type { Gap, Run, RunList } from './runs';

/** A row of the list: a run, or a time without contact. */
export type Entry = { id: number; at: number } & (
  { run: Run; gap?: undefined } | { gap: Gap; run?: undefined }
);

export function entriesOf({ items, gaps }: RunList): Entry[] {
  const above = (id: number | null): Entry[] =>
    gaps
      .filter(({ before }) => before === id)
      // A gap has no id, and runs have only positive ones.
      .map((gap) => ({ id: -(gap.began_at * 1000 + gap.host_id), at: gap.began_at, gap }));
  return [
    ...items.flatMap((run) => [...above(run.id), { id: run.id, at: run.at, run }]),
    ...above(null),
  ];
}

const days = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });

export function dayOf(unixMs: number): string {
  const [day, today] = [days.format(unixMs), new Date()];
  if (day === days.format(today)) return 'Today';
  return day === days.format(today.setDate(today.getDate() - 1)) ? 'Yesterday' : day;
}
