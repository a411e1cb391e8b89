const SHOWN_MS = 5000;

/** The one passing message at the foot of the page. */
class Toast {
  message = $state<string>();

  #timer: number | undefined;

  show(message: string) {
    this.message = message;
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => (this.message = undefined), SHOWN_MS);
  }

  /** Shows why `action` failed, if it does. */
  reportFailure(action: Promise<unknown>) {
    action.catch((error: Error) => this.show(error.message));
  }
}

export const toast = new Toast();
