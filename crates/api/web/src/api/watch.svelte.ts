import { untrack } from 'svelte';

/** Runs `effect` on mounting and whenever `read` gives another value, whatever `effect` reads. */
export function watch<T>(read: () => T, effect: (value: T) => unknown) {
  const current = $derived.by(read);
  $effect(() => {
    const value = current;
    untrack(() => effect(value));
  });
}
