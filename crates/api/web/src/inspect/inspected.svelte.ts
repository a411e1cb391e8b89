import { api, body, type InspectedFile } from '../api/client';
import { Resource } from '../api/resource.svelte';
import { asBody, saveFile } from '../ui/files';
import { documentName } from '../ui/format';

/** The file on the Inspect a file page. It stays while the tab is open, so Back returns to it. */
class Inspected {
  file = $state.raw<File>();
  readonly result = new Resource<InspectedFile>();

  open(file: File) {
    this.close();
    this.file = file;
    this.result.load((signal) => body(api.POST('/api/v1/inspect', { ...upload(file), signal })));
  }

  close() {
    this.file = undefined;
    this.result.clear();
  }

  /** The server kept nothing, so the file is sent again. */
  async download(part: 'workflow' | 'graph') {
    const { file } = this;
    if (!file) return;
    const bytes = await body(
      api.POST('/api/v1/inspect', { ...upload(file, part), parseAs: 'blob' }),
    );
    saveFile(bytes, documentName(file.name, part));
  }
}

function upload(file: File, document?: 'workflow' | 'graph') {
  return { params: { query: { name: file.name, document } }, ...asBody(file) };
}

export const inspected = new Inspected();
