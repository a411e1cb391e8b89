import { onDestroy, untrack } from 'svelte';

/** Runs `effect` on mounting and whenever `read` gives another value, whatever `effect` reads. */
export function watch<T>(read: () => T, effect: (value: T) => unknown) {
  const current = $derived.by(read);
  $effect(() => {
    const value = current;
    untrack(() => effect(value));
  });
}

/** Runs `read` now, and at intervals while the page is visible. Call it in a component. */
export function poll(ms: number, read: () => unknown) {
  const timer = setInterval(() => document.hidden || read(), ms);
  onDestroy(() => clearInterval(timer));
  read();
}
