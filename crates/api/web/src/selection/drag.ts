import { serverUrl, type ImageCard, type Selection } from '../api/client';
import { fileName } from '../ui/format';

const TYPE = 'application/x-promptarium-images';
/** What ComfyUI's editor reads, to open the workflow of the image under the pointer. */
const EDITOR_TYPE = 'application/x-promptarium-image';

/** Ids mean nothing in another library, so what is dragged stays within this tab. */
let dragged: Selection | undefined;

export function startDrag(event: DragEvent, selection: Selection, { id, path }: ImageCard) {
  dragged = selection;
  event.target?.addEventListener('dragend', () => (dragged = undefined), { once: true });
  event.dataTransfer?.setData(TYPE, 'images');
  const image = { root: serverUrl('/'), id, name: fileName(path) };
  event.dataTransfer?.setData(EDITOR_TYPE, JSON.stringify(image));
}

/** The images that are being dragged, if that is what `event` is about. */
export function draggedImages(event: DragEvent): Selection | undefined {
  return event.dataTransfer?.types.includes(TYPE) ? dragged : undefined;
}
