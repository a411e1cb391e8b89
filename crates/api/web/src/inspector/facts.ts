import type { Generation, Origin, Pass } from '../api/client';
import { fieldQuery } from '../images/view';
import { formatBytes, formatDimensions, formatLength, modelName } from '../ui/format';

/** A row of the inspector. One with neither text nor doubt is not shown. */
export interface Fact {
  label: string;
  text?: string | null;
  note?: string;
  /** The search that choosing the text starts. */
  query?: string;
  /** The exact value, for copying. */
  copy?: string | null;
  /** Why there is no text, when the setting was used but is not known. */
  doubt?: 'unresolved' | 'ambiguous';
  origin?: Origin | null;
}

/** What is known of any file, in the library or not. */
interface FileFacts {
  size: number;
  format?: string | null;
  width?: number | null;
  height?: number | null;
  duration_ms?: number | null;
}

type Sampling = Pick<Pass, 'model' | 'loras' | 'seed' | 'sampler' | 'scheduler' | 'steps' | 'cfg'>;

/** The settings of a file, of one of its passes, or of a run's sampler. */
export function settingsOf(made: Generation | Pass | Sampling): Fact[] {
  const evidence = 'evidence' in made ? made.evidence : undefined;
  const setting = (
    label: string,
    name: keyof NonNullable<typeof evidence>,
    text?: string | null,
  ): Fact => {
    const { status, source } = evidence?.[name] ?? {};
    const doubted = !text && (status === 'unresolved' || status === 'ambiguous');
    return {
      label,
      text,
      query: text ? fieldQuery(label.toLowerCase(), text) : undefined,
      doubt: doubted ? status : undefined,
      origin: source,
    };
  };
  const weights = (label: string, name: 'model' | 'loras', path?: string | null): Fact => ({
    ...setting(label, name, path),
    text: path && modelName(path),
    copy: path,
  });
  const facts = [
    weights('Model', 'model', made.model),
    ...made.loras.map(({ name, strength }) => ({
      ...weights('LoRA', 'loras', name),
      note: typeof strength === 'number' ? `× ${plainNumber(strength)}` : undefined,
    })),
    // There may be others beside those that were traced.
    weights('LoRA', 'loras'),
    { ...setting('Seed', 'seed', made.seed), copy: made.seed },
    setting('Sampler', 'sampler', made.sampler),
    setting('Scheduler', 'scheduler', made.scheduler),
    setting('Steps', 'steps', plainNumber(made.steps)),
    setting('CFG', 'cfg', plainNumber(made.cfg)),
    { label: 'Denoise', text: 'denoise' in made ? plainNumber(made.denoise) : undefined },
  ];
  return facts.filter(isShown);
}

export function fileFacts(file: FileFacts): Fact[] {
  return [
    {
      label: 'Dimensions',
      text: formatDimensions(file),
      query: `width:${file.width} height:${file.height}`,
    },
    { label: 'Duration', text: file.duration_ms ? formatLength(file.duration_ms, 1) : undefined },
    { label: 'Size', text: formatBytes(file.size), note: file.format?.toUpperCase() },
  ];
}

export const isShown = ({ text, doubt }: Fact) => Boolean(text || doubt);

/** ComfyUI's sliders leave values such as 0.8000000000000002. */
function plainNumber(value?: number | null): string | undefined {
  return typeof value === 'number' ? String(Number(value.toFixed(4))) : undefined;
}
