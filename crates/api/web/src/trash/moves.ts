import { api, body, type ImageCard, type InTrash, type Job, type Selection } from '../api/client';
import { marks } from '../marks/marks.svelte';
import { work } from '../selection/work.svelte';
import { fileName } from '../ui/format';
import { toast } from '../ui/toast.svelte';
import { undo } from '../ui/undo.svelte';

/** How a list follows an image that moves into the trash or out of it. */
export interface Departure {
  /** The server has moved it. */
  confirm(): void;
  /** The move was refused. */
  cancel(): void;
  /** The move is being taken back, and has been once `done` settles. */
  revert(done: Promise<unknown>): void;
}

/** Moves an image to the trash or, if it is there, puts it back. Either can be undone. */
export async function moveImage({ id, path, trashed }: ImageCard, departure?: Departure) {
  const name = fileName(path);
  const params = { path: { id } };
  const send = (restore: boolean) =>
    marks.inTurn(async () => {
      const route = restore ? '/api/v1/images/{id}/restore' : '/api/v1/images/{id}/trash';
      const moved = await body(api.POST(route, { params }));
      if (!restore) return `Moved ${name} to the trash.`;
      if (!moved.renamed) return `Put ${name} back.`;
      return `Put ${name} back as ${fileName(moved.path)}, since another file has its name.`;
    });
  let undoing = false;

  async function takeBack() {
    undoing = true;
    const done = send(!trashed);
    departure?.revert(done);
    toast.show(await done);
  }

  undo.push(takeBack);
  try {
    const message = await send(trashed);
    if (undoing) return;
    departure?.confirm();
    undo.offer(message, takeBack);
  } catch (error) {
    undo.drop(takeBack);
    departure?.cancel();
    toast.show(`${name} was not moved. ${(error as Error).message}`);
  }
}

/** Starts moving many images to the trash. `onchange` follows its end, and that of its undoing. */
export async function trashMany(selection: Selection, onchange: () => void) {
  const job = await marks.inTurn(() => body(api.POST('/api/v1/trash', { body: selection })));
  followTrashing(job, onchange);
}

/** Shows a job that moves files to the trash, and offers to undo it. */
export function followTrashing(job: Job, onchange: () => void) {
  const ended = work.follow(job);
  let undoing = false;

  async function takeBack() {
    undoing = true;
    work.stop(job);
    await ended;
    await restoreMany({ job: job.id });
    onchange();
  }

  undo.push(takeBack);
  ended.then(({ counters, status_line }) => {
    if (undoing) return;
    onchange();
    if (counters.trashed || counters.removed) return undo.offer(status_line, takeBack);
    undo.drop(takeBack);
    toast.show(status_line);
  });
}

export async function restoreMany(which: InTrash) {
  const job = await body(api.POST('/api/v1/trash/restore', { body: { which } }));
  toast.show((await work.follow(job)).status_line);
}
