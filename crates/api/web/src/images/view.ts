import type { Layout } from '../gallery/geometry';

export const SORTS = {
  newest: 'Newest first',
  oldest: 'Oldest first',
  name: 'Name, A to Z',
  'name-desc': 'Name, Z to A',
  largest: 'Largest first',
};
export type Sort = keyof typeof SORTS;

/** All that the address says about the Images page. */
export interface View {
  q: string;
  source?: number;
  folder: string;
  sort: Sort;
  layout: Layout;
  image?: number;
}

const DEFAULTS: View = { q: '', folder: '', sort: 'newest', layout: 'grid' };

/** Reads a view from an address's query. A value that makes no sense falls back to its default. */
export function parseView(query: string): View {
  const params = new URLSearchParams(query);
  const id = (name: string) => {
    const text = params.get(name) ?? '';
    return /^\d{1,15}$/.test(text) ? Number(text) : undefined;
  };
  const oneOf = <T extends string>(name: string, choices: T[]) =>
    choices.find((choice) => choice === params.get(name));
  const source = id('source');
  return {
    q: params.get('q') ?? '',
    source,
    folder: source === undefined ? '' : (params.get('folder') ?? ''),
    sort: oneOf('sort', Object.keys(SORTS) as Sort[]) ?? DEFAULTS.sort,
    layout: oneOf<Layout>('layout', ['masonry', 'list']) ?? DEFAULTS.layout,
    image: id('image'),
  };
}

/** The address of a view, without the values that are defaults. */
export function viewHash(view: View): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(view)) {
    if (value !== DEFAULTS[name as keyof View]) params.set(name, String(value));
  }
  return `#/images${params.size ? '?' : ''}${params}`;
}

/** The search language has no escape for these, and a search field drops line ends. */
const UNQUOTABLE = /["“”„\r\n]/;

/** The search for a prompt: its exact text in quotable parts, as far as a query may be long. */
export function promptQuery(side: 'positive' | 'negative', text: string): string {
  const start = /^.{0,500}(?!\p{M})/su.exec(text.trim())?.[0] ?? '';
  const parts = start.split(UNQUOTABLE).map((part) => part.trim());
  const field = side === 'negative' ? 'neg:' : '';
  return parts.flatMap((part) => (part ? `${field}"${part}"` : [])).join(' ');
}

/** The search for a value of a field. A value cannot hold a quote, so its longest part stands in. */
export function fieldQuery(field: string, value: string): string {
  const part = value.split(UNQUOTABLE).reduce((a, b) => (b.length > a.length ? b : a));
  return /^[\w.-]+$/.test(part) ? `${field}:${part}` : `${field}:"${part}"`;
}
