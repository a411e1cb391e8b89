import type { Pass } from '../api/client';

const ids = new Intl.Collator('en', { numeric: true });

/** Candidates by their nodes' ids, so that a key means the same node in files of the same graph. */
export function inOrder(passes: Pass[]): Pass[] {
  return [...passes].sort((a, b) => ids.compare(a.node, b.node));
}
