import { api, body, type Selection } from '../../api/client';
import { saveFile } from '../../ui/files';
import { toast } from '../../ui/toast.svelte';

/** Downloads the prompts, settings and marks of some images as CSV. */
export function exportCsv(selection: Selection) {
  const bytes = body(api.POST('/api/v1/export/csv', { body: selection, parseAs: 'blob' }));
  toast.reportFailure(bytes.then((csv) => saveFile(csv, 'promptarium-images.csv')));
}
