import type { ImageDetail, Pass } from '../api/client';
import { fieldQuery } from '../images/view';
import { modelName } from '../ui/format';

/** A row of the inspector. One without text is not shown. */
export interface Fact {
  label: string;
  text?: string | null;
  note?: string;
  /** The search that choosing the text starts. */
  query?: string;
  /** The exact value, for copying. */
  copy?: string | null;
}

/** The known settings of an image, or of one of its passes. */
export function settingsOf(made: ImageDetail | Pass): Fact[] {
  const searchable = (label: string, value?: string | null): Fact => ({
    label,
    text: value,
    query: value ? fieldQuery(label.toLowerCase(), value) : undefined,
  });
  const weights = (label: string, path: string): Fact => ({
    ...searchable(label, path),
    text: modelName(path),
    copy: path,
  });
  const facts = [
    weights('Model', made.model ?? ''),
    ...made.loras.map((lora) => ({ ...weights('LoRA', lora.name), note: number(lora.strength) })),
    { ...searchable('Seed', made.seed), copy: made.seed },
    searchable('Sampler', made.sampler),
    searchable('Scheduler', made.scheduler),
    { label: 'Steps', text: number(made.steps) },
    { label: 'CFG', text: number(made.cfg) },
    { label: 'Denoise', text: 'denoise' in made ? number(made.denoise) : undefined },
  ];
  return facts.filter(({ text }) => text);
}

/** ComfyUI's sliders leave values such as 0.8000000000000002. */
function number(value?: number | null): string | undefined {
  return typeof value === 'number' ? String(Number(value.toFixed(4))) : undefined;
}
