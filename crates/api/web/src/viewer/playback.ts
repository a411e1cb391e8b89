import { Preference } from '../shell/preference.svelte';

const settings = (kind: string, initial: boolean) => ({
  autoplay: new Preference(`${kind}-autoplay`, initial),
  muted: new Preference(`${kind}-muted`, initial),
  loop: new Preference(`${kind}-loop`, initial),
});

/** How clips play. At first videos start by themselves, silent and looping, and sounds wait. */
export const playback = { video: settings('video', true), audio: settings('audio', false) };

export type ClipKind = keyof typeof playback;
