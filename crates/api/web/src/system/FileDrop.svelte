<!-- @component Takes a file to import, chosen or dropped anywhere in the window. -->
<script lang="ts">
  import FileUp from '@lucide/svelte/icons/file-up';
  import { toast } from '../ui/toast.svelte';

  /** While `idle`, a drop is left to whatever is open above. */
  const { onfile, idle = false }: { onfile: (file: File) => void; idle?: boolean } = $props();

  let chooser: HTMLInputElement;
  let dragging = $state(false);

  function take(files: FileList | null | undefined) {
    if (files && files.length > 1) toast.show('One file at a time: this is the first of them.');
    if (files?.[0]) onfile(files[0]);
    // Or choosing the same file again would be no change.
    chooser.value = '';
  }

  function ondragover(event: DragEvent) {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    dragging = !idle;
  }

  function ondrop(event: DragEvent) {
    if (event.dataTransfer?.files.length) event.preventDefault();
    dragging = false;
    if (!idle) take(event.dataTransfer?.files);
  }
</script>

<svelte:window
  {ondragover}
  {ondrop}
  ondragleave={({ relatedTarget }) => !relatedTarget && (dragging = false)}
/>

<div class={{ dragging }}>
  <input
    bind:this={chooser}
    type="file"
    accept=".json,.csv,.tsv,.txt"
    hidden
    onchange={() => take(chooser.files)}
  />
  <button class="button primary" onclick={() => chooser.click()}><FileUp /> Choose a file</button>
  <p>or drop it here</p>
  <p class="muted">
    A Promptarium or Prompt Manager export, A1111's styles.csv, a CSV with a <code>prompt</code>
    column, or text with a prompt on each line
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
