import type { Selection } from '../api/client';

const TYPE = 'application/x-promptarium-images';

/** Ids mean nothing in another library, so what is dragged stays within this tab. */
let dragged: Selection | undefined;

export function startDrag(event: DragEvent, selection: Selection) {
  dragged = selection;
  event.target?.addEventListener('dragend', () => (dragged = undefined), { once: true });
  event.dataTransfer?.setData(TYPE, 'images');
}

/** The images that are being dragged, if that is what `event` is about. */
export function draggedImages(event: DragEvent): Selection | undefined {
  return event.dataTransfer?.types.includes(TYPE) ? dragged : undefined;
}
