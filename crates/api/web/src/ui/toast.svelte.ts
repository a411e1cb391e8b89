const SHOWN_MS = 5000;
const UNDOABLE_MS = 12_000;

/** The one passing message at the foot of the page. */
class Toast {
  message = $state<string>();

  #undo = $state<() => Promise<unknown>>();
  #timer: number | undefined;

  readonly undoable = $derived(this.#undo !== undefined);

  /** With `undo`, the message offers to take back what it reports. */
  show(message: string, undo?: () => Promise<unknown>) {
    this.message = message;
    this.#undo = undo;
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#hide(), undo ? UNDOABLE_MS : SHOWN_MS);
  }

  undo() {
    const undo = this.#undo;
    if (!undo) return;
    this.#hide();
    this.reportFailure(undo());
  }

  /** Shows why `action` failed, if it does. */
  reportFailure(action: Promise<unknown>) {
    action.catch((error: Error) => this.show(error.message));
  }

  #hide() {
    this.message = this.#undo = undefined;
  }
}

export const toast = new Toast();
