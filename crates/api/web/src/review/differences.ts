/** A stretch of a text, which `differs` if its words are not in all of the rival texts. */
export interface Run {
  text: string;
  differs: boolean;
}

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

/** Splits each text into runs. Words and punctuation are compared ignoring case and order. */
export function differences(texts: string[]): Run[][] {
  const split = texts.map((text) =>
    Array.from(segmenter.segment(text), ({ segment }) => ({
      text: segment,
      word: segment.trim().toLowerCase(),
    })),
  );
  const vocabularies = split.map((parts) => new Set(parts.map(({ word }) => word)));
  const differs = (word?: string) => !!word && vocabularies.some((words) => !words.has(word));

  return split.map((parts) => {
    const runs: Run[] = [];
    parts.forEach(({ text, word }, index) => {
      const last = runs.at(-1);
      // A space between two marked words is marked too, so that a phrase reads as one.
      const marked =
        text === ' ' ? !!last?.differs && differs(parts[index + 1]?.word) : differs(word);
      if (last?.differs === marked) last.text += text;
      else runs.push({ text, differs: marked });
    });
    return runs;
  });
}
