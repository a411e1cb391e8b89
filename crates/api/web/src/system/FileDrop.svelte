<!-- @component Takes a file, chosen or dropped. -->
<script lang="ts">
  import FileUp from '@lucide/svelte/icons/file-up';
  import type { Snippet } from 'svelte';
  import { toast } from '../ui/toast.svelte';

  interface Props {
    onfile: (file: File) => void;
    action?: string;
    /** Whether a drop anywhere in the window counts. */
    anywhere?: boolean;
    accept?: string;
    /** Says which files are wanted. */
    children: Snippet;
  }

  const { onfile, action = 'Choose a file', anywhere = false, accept, children }: Props = $props();

  let zone: HTMLElement;
  let chooser: HTMLInputElement;
  let dragging = $state(false);

  const isMine = ({ target }: DragEvent) => anywhere || zone.contains(target as Node);

  function take(files: FileList | null | undefined) {
    if (files && files.length > 1) toast.show('One file at a time: this is the first of them.');
    if (files?.[0]) onfile(files[0]);
    // Or choosing the same file again would be no change.
    chooser.value = '';
  }

  function ondragover(event: DragEvent) {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    dragging = isMine(event);
  }

  function ondrop(event: DragEvent) {
    if (event.dataTransfer?.files.length) event.preventDefault();
    dragging = false;
    if (isMine(event)) take(event.dataTransfer?.files);
  }
</script>

<svelte:window
  {ondragover}
  {ondrop}
  ondragleave={({ relatedTarget }) => !relatedTarget && (dragging = false)}
/>

<div bind:this={zone} class={{ dragging }}>
  <input bind:this={chooser} type="file" {accept} hidden onchange={() => take(chooser.files)} />
  <button class={['button', { primary: anywhere }]} onclick={() => chooser.click()}>
    <FileUp />
    {action}
  </button>
  <p>or drop it here</p>
  <p class="muted">
    {@render children()}
  </p>
</div>

<style>
  div {
    display: grid;
    justify-items: center;
    gap: 6px;
    padding: 22px 12px;
    border: 1.5px dashed color-mix(in srgb, var(--muted) 45%, transparent);
    border-radius: 8px;
    text-align: center;
  }

  .dragging {
    border-color: var(--accent);
    background: color-mix(in srgb, var(--accent) 8%, transparent);
  }

  .muted {
    max-width: 420px;
    font-size: 12px;
    text-wrap: balance;
  }
</style>
