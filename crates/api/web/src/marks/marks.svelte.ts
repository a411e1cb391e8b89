import { api, body, type ImageCard, type Marks, type MarksEdit } from '../api/client';
import { fileName } from '../ui/format';
import { toast } from '../ui/toast.svelte';
import { undo } from '../ui/undo.svelte';
import { applied, inverse, subject, type Edit } from './edit';
import { known } from './known.svelte';
import type { NameKind } from './names';

interface Step {
  image: ImageCard;
  edit: Edit;
}

/** This page's edits: shown at once, sent one at a time, and dropped again if they are refused. */
class Marking {
  /** Counts the edits made here. */
  edits = $state(0);
  /** The image whose tags or collections are being edited in a dialog. */
  naming = $state.raw<{ image: ImageCard; kind: NameKind }>();

  #unsent = $state.raw<Step[]>([]);
  #waiting = 0;
  #queue: Promise<unknown> = Promise.resolve();

  get sending(): boolean {
    return this.#waiting > 0;
  }

  /** An image's marks, as they will be once every edit is through. */
  of(image: ImageCard): Marks {
    return this.#unsent
      .filter((step) => step.image.id === image.id)
      .reduce((marks, { edit }) => applied(marks, edit), known.of(image));
  }

  async edit(image: ImageCard, edit: Edit) {
    const back = { image, edit: inverse(this.of(image), edit) };
    if (Object.keys(back.edit).length === 0) return;
    const takeBack = () => {
      toast.show(`Undid the change to the ${subject(edit)} of ${fileName(image.path)}.`);
      return this.#send(back);
    };
    undo.push(takeBack);
    // An earlier edit may yet be refused, so what this one replaces is certain only in its turn.
    this.inTurn(async () => (back.edit = inverse(known.of(image), edit)));
    if (!(await this.#send({ image, edit }))) undo.drop(takeBack);
  }

  toggleFavorite(image: ImageCard) {
    this.edit(image, { favorite: !this.of(image).favorite });
  }

  /** Runs `task` after all that was asked for before it. */
  inTurn<T>(task: () => Promise<T>): Promise<T> {
    this.#waiting++;
    const result = this.#queue.then(task).finally(() => this.#waiting--);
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
