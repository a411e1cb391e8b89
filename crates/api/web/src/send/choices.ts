import type { Prompt } from '../api/client';
import type { components } from '../api/schema';

type Schemas = components['schemas'];
export type Canvas = Schemas['Canvas'];
export type Destination = Schemas['Destination'];
export type Sending = Schemas['Sending'];
export type Role = Schemas['SendRole'];
export type Preview = Schemas['SendPreview'];

/** The prompt whose paper plane was pressed, with the known text of the opposite role. */
export interface Offer {
  side: Role;
  text: string;
  other?: string;
}

/** Where the last send went. */
export interface Last {
  canvas?: string;
  workflow?: string;
  destinations?: Partial<Record<Sending, string>>;
}

export const rolesOf = (sending: Sending): Role[] =>
  sending === 'pair' ? ['positive', 'negative'] : [sending];

export const isWired = (destination: Destination, sending: Sending) =>
  rolesOf(sending).some((role) => destination[role]?.fields.some(({ value }) => value === null));

/** The tab around the sidebar, the only one, or the one last used. Otherwise the user chooses. */
export function usualCanvas(canvases: Canvas[], around: string | undefined, last: Last) {
  const withId = (id: string | undefined) => canvases.find((canvas) => canvas.id === id);
  return withId(around) ?? (canvases.length === 1 ? canvases[0] : withId(last.canvas));
}

/** The node last used in this workflow, or the only one that fits, if its role is known. */
export function usualDestination(canvas: Canvas, sending: Sending, last: Last) {
  const usable = canvas.destinations.filter(
    (destination) => destination.takes.includes(sending) && !isWired(destination, sending),
  );
  const known = usable.filter(({ wiring }) => wiring === 'traced' || wiring === 'usual');
  const isSame = last.canvas === canvas.id && last.workflow === canvas.workflow;
  const used = known.find(({ id }) => isSame && id === last.destinations?.[sending]);
  return used ?? (usable.length === 1 ? known[0] : undefined);
}

/** A prompt's text, if it is known to be the one that was used. Nothing else can be sent. */
export function sendableText(prompt: Partial<Prompt> | undefined): string | undefined {
  const isKnown = prompt?.status === 'resolved' && prompt.source !== 'unverified';
  return isKnown ? (prompt.text ?? undefined) : undefined;
}
