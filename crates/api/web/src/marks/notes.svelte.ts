import { SvelteMap } from 'svelte/reactivity';
import { ApiError, type ImageCard, type Marks } from '../api/client';
import { fileName } from '../ui/format';
import { toast } from '../ui/toast.svelte';
import { known } from './known.svelte';
import { marks } from './marks.svelte';

interface Draft {
  text: string;
  /** The marks that the typing started from. */
  base: Marks;
  /** The marks with another note, which was saved meanwhile. */
  rival?: Marks;
  error?: string;
}

/** Notes that are typed and not yet saved. They outlive the inspector, so none is lost. */
class Notes {
  readonly drafts = new SvelteMap<number, Draft>();
  /** The image whose note is on screen, where a failure speaks for itself. */
  shown: number | undefined;

  type(image: ImageCard, text: string) {
    this.drafts.set(image.id, { base: known.of(image), ...this.drafts.get(image.id), text });
  }

  save(image: ImageCard) {
    marks.inTurn(() => this.#send(image));
  }

  /** Settles a conflict with `text`, which replaces the other note. */
  overrule(image: ImageCard, text: string) {
    const base = this.drafts.get(image.id)?.rival;
    if (base) this.drafts.set(image.id, { text, base });
    this.save(image);
  }

  async #send(image: ImageCard): Promise<void> {
    const { id } = image;
    const draft = this.drafts.get(id);
    if (!draft || draft.rival) return;
    const { text, base } = draft;
    const amend = (change: Partial<Draft>) => {
      const latest = this.drafts.get(id);
      if (latest) this.drafts.set(id, { ...latest, error: undefined, ...change });
    };
    try {
      const unchanged = text === (base.note ?? '');
      const change = { note: text || null, revision: base.revision };
      const saved = unchanged ? base : await marks.write(id, change);
      if (this.drafts.get(id)?.text === text) this.drafts.delete(id);
      else amend({ base: saved });
    } catch (error) {
      const current = error instanceof ApiError && (error.current as Marks | undefined);
      if (current) {
        known.learn(id, current);
        // The revision also counts ratings and tags, which are no reason to ask.
        if (current.note === base.note || (current.note ?? '') === text) {
          amend({ base: current });
          return this.#send(image);
        }
        amend({ rival: current });
      } else {
        amend({ error: (error as Error).message });
      }
      if (this.shown === id) return;
      toast.show(`Your note on ${fileName(image.path)} is not saved. Open the image to settle it.`);
    }
  }
}

export const notes = new Notes();
