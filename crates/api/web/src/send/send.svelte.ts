import { api, body } from '../api/client';
import { Preference } from '../shell/preference.svelte';
import { usualCanvas, type Canvas, type Last, type Offer, type Sending } from './choices';

/** The prompt that is being sent, and where the last one went. */
class Send {
  offer = $state.raw<Offer>();

  #last = new Preference<Last>('send', {});

  get last(): Last {
    return this.#last.value;
  }

  remember({ id, workflow }: Canvas, sending: Sending, destination: string) {
    const isSame = this.last.canvas === id && this.last.workflow === workflow;
    const destinations = { ...(isSame && this.last.destinations), [sending]: destination };
    this.#last.value = { canvas: id, workflow, destinations };
  }

  async canvases(signal?: AbortSignal) {
    return (await body(api.GET('/api/v1/canvases', { signal }))).items;
  }

  /** The window to offer first. In the sidebar, the node pack has marked the page around this one. */
  usual(canvases: Canvas[], last = this.last) {
    const around = frameElement?.ownerDocument.documentElement.dataset.promptariumCanvas;
    return usualCanvas(canvases, around, last);
  }
}

export const send = new Send();
