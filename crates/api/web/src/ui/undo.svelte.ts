import { isChord } from './keys';
import { toast } from './toast.svelte';

const DEPTH = 200;

type Step = () => Promise<unknown>;

/** What this tab has done and can take back, from any page. */
class Undo {
  #steps: Step[] = [];

  push(step: Step) {
    this.#steps = [...this.#steps, step].slice(-DEPTH);
  }

  /** Forgets a step, as when what it would take back was refused. */
  drop(step: Step) {
    this.#steps = this.#steps.filter((other) => other !== step);
  }

  /** Reports what was done, with a button for `step`, which is pushed unless it has been. */
  offer(message: string, step: Step) {
    if (!this.#steps.includes(step)) this.push(step);
    toast.show(message, () => this.#run(step));
  }

  last() {
    const step = this.#steps.at(-1);
    if (step) toast.reportFailure(this.#run(step));
    else toast.show('There is nothing to undo.');
  }

  async #run(step: Step) {
    if (!this.#steps.includes(step)) return;
    this.drop(step);
    await step();
  }
}

export const undo = new Undo();

/** Undoes the last step on Ctrl+Z or ⌘Z. A field keeps its own undo. */
export function runUndoKey(event: KeyboardEvent) {
  if (!isChord(event, 'z')) return;
  event.preventDefault();
  undo.last();
}
