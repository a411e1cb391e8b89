/** Well below every browser's limit on an element's height, also at four device pixels to one. */
export const MAX_HEIGHT = 4_000_000;

/** The part of the content that the scrolling element stands for. */
export interface ScrollWindow {
  origin: number;
  height: number;
}

/**
 * Browsers cannot make an element as tall as a long list, so the element covers a window of it.
 * The window stays put until the viewport nears one of its ends, and then centres on the viewport.
 * Scrolling therefore keeps its natural speed at any length.
 */
export function scrollWindow(origin: number, top: number, contentHeight: number): ScrollWindow {
  const height = Math.min(contentHeight, MAX_HEIGHT);
  const margin = MAX_HEIGHT / 20;
  const comfortable = top >= origin + margin && top <= origin + height - margin;
  const wanted = comfortable ? origin : Math.round(top - height / 2);
  return { origin: Math.max(0, Math.min(wanted, contentHeight - height)), height };
}
