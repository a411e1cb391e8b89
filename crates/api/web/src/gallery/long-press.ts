import { on } from 'svelte/events';

const HOLD_MS = 450;

/** An attachment that calls `onhold` when a finger rests on the element, in place of a tap. */
export function longPress(onhold: () => void) {
  return (element: HTMLElement) => {
    let timer: number | undefined;
    let [touching, held] = [false, false];
    const cancel = () => clearTimeout(timer);
    const swallow = (when: () => boolean) => (event: Event) => {
      if (!when()) return;
      event.preventDefault();
      event.stopPropagation();
    };
    const stops = [
      on(element, 'pointerdown', ({ pointerType }) => {
        cancel();
        [touching, held] = [pointerType === 'touch', false];
        if (!touching) return;
        timer = window.setTimeout(() => {
          held = true;
          onhold();
        }, HOLD_MS);
      }),
      // Scrolling cancels the pointer.
      ...['pointerup', 'pointercancel'].map((type) => on(element, type, cancel)),
      ...['contextmenu', 'dragstart'].map((type) =>
        on(
          element,
          type,
          swallow(() => touching),
        ),
      ),
      on(
        element,
        'click',
        swallow(() => held),
        { capture: true },
      ),
    ];
    return () => [cancel, ...stops].forEach((stop) => stop());
  };
}
