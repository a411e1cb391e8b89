import { diffArrays } from 'diff';

/** A stretch of one of two texts, which `differs` if the other text lacks it at that place. */
export interface Stretch {
  text: string;
  differs: boolean;
}

/** Comparing long texts that share little would freeze the page. */
const MAX_EDITS = 2000;

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
const words = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** Both texts in full, split where they differ. Order and case count, as they do to a model. */
export function wordDifference(before: string, after: string): [Stretch[], Stretch[]] {
  const changes = diffArrays(words(before), words(after), { maxEditLength: MAX_EDITS }) ?? [
    { value: [before], added: false, removed: true },
    { value: [after], added: true, removed: false },
  ];
  const side = (other: 'added' | 'removed') => {
    const stretches: Stretch[] = [];
    changes.forEach((change, index) => {
      if (change[other]) return;
      const [text, last] = [change.value.join(''), stretches.at(-1)];
      // A space between two changes is marked too, so that a phrase reads as one.
      const joins = text === ' ' && index > 0 && index < changes.length - 1;
      const differs = change.added || change.removed || joins;
      if (last?.differs === differs) last.text += text;
      else stretches.push({ text, differs });
    });
    return stretches;
  };
  return [side('added'), side('removed')];
}
