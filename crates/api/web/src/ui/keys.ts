/** Runs the action bound to the key pressed, leaving the browser's own shortcuts alone. */
export function runKey(event: KeyboardEvent, actions: Record<string, (() => unknown) | undefined>) {
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  event.preventDefault();
  action();
}

/** Like `runKey`, for keys that hold for a whole page: they give way to a text field. */
export function runPageKey(...[event, actions]: Parameters<typeof runKey>) {
  if (!isTyping(event)) runKey(event, actions);
}

export function isTyping({ target }: Pick<Event, 'target'>): boolean {
  if (target instanceof HTMLTextAreaElement) return true;
  return target instanceof HTMLInputElement && target.type !== 'checkbox';
}

/** Whether a click on a link asks for something other than following it in this tab. */
export function opensElsewhere(event: MouseEvent): boolean {
  return event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
}

/** Whether this is Ctrl or ⌘ with `key`, outside a text field. */
export function isChord(event: KeyboardEvent, key: string): boolean {
  const held = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey;
  return held && event.key.toLowerCase() === key && !isTyping(event);
}

/** Whether a dialog or a popover lies over the page, and has the keys. */
export function isCovered(): boolean {
  return document.querySelector(':modal, [popover]:popover-open') !== null;
}
