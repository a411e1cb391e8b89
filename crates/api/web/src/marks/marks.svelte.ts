import { api, body, type ImageCard, type Marks, type MarksEdit } from '../api/client';
import { fileName } from '../ui/format';
import { toast } from '../ui/toast.svelte';
import { applied, inverse, type Edit } from './edit';
import { known } from './known.svelte';

const UNDO_DEPTH = 50;

interface Step {
  image: ImageCard;
  edit: Edit;
}

/** This page's edits: shown at once, sent one at a time, and dropped again if they are refused. */
class Marking {
  /** Counts the edits made here. */
  edits = $state(0);
  /** The image whose tags are being edited in a dialog. */
  tagging = $state.raw<ImageCard>();

  #unsent = $state.raw<Step[]>([]);
  #undos: Step[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  get sending(): boolean {
    return this.#unsent.length > 0;
  }

  /** An image's marks, as they will be once every edit is through. */
  of(image: ImageCard): Marks {
    return this.#unsent
      .filter((step) => step.image.id === image.id)
      .reduce((marks, { edit }) => applied(marks, edit), known.of(image));
  }

  async edit(image: ImageCard, edit: Edit) {
    const undo = { image, edit: inverse(this.of(image), edit) };
    if (Object.keys(undo.edit).length === 0) return;
    this.#undos = [...this.#undos, undo].slice(-UNDO_DEPTH);
    // An earlier edit may yet be refused, so what this one replaces is certain only in its turn.
    this.inTurn(async () => (undo.edit = inverse(known.of(image), edit)));
    if (!(await this.#send({ image, edit }))) {
      this.#undos = this.#undos.filter((step) => step !== undo);
    }
  }

  toggleFavorite(image: ImageCard) {
    this.edit(image, { favorite: !this.of(image).favorite });
  }

  undo() {
    const step = this.#undos.pop();
    if (!step) return toast.show('There is nothing to undo.');
    const { rating, favorite } = step.edit;
    const what = rating !== undefined ? 'rating' : favorite !== undefined ? 'favourite' : 'tags';
    toast.show(`Undid the change to the ${what} of ${fileName(step.image.path)}.`);
    this.#send(step);
  }

  /** Runs `task` after all that was asked for before it. */
  inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Sends a change now. Call it in turn. */
  async write(id: number, change: MarksEdit) {
    this.edits++;
    const params = { path: { id } };
    const marks = await body(api.PATCH('/api/v1/images/{id}/marks', { params, body: change }));
    known.learn(id, marks);
    return marks;
  }

  #send(step: Step): Promise<boolean> {
    this.#unsent = [...this.#unsent, step];
    return this.inTurn(async () => {
      try {
        await this.write(step.image.id, step.edit);
        return true;
      } catch (error) {
        toast.show(`${fileName(step.image.path)} was not changed. ${(error as Error).message}`);
        return false;
      } finally {
        this.#unsent = this.#unsent.filter((other) => other !== step);
      }
    });
  }
}

export const marks = new Marking();
