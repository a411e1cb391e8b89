<!-- @component Shows a file from this device, by what the server found it to be. -->
<script lang="ts">
  import FileBox from '@lucide/svelte/icons/file-box';
  import ImageOff from '@lucide/svelte/icons/image-off';
  import type { InspectedFile } from '../api/client';
  import Notice from '../ui/Notice.svelte';
  import Player from '../viewer/Player.svelte';

  const { file, found }: { file: File; found: InspectedFile } = $props();

  const SUBTYPES: Record<string, string> = { mp3: 'mpeg', opus: 'ogg', mov: 'quicktime' };

  let src = $state<string>();
  let failed = $state(false);
  const svg = $derived(!found.kind && /\.svg$/i.test(file.name));

  // A blob address has this page's origin and can be opened in a tab of its own. So the type never
  // comes from the file's name, and an SVG, which can hold scripts, gets a data address instead.
  $effect(() => {
    if (svg) {
      const reader = new FileReader();
      reader.onload = () => (src = reader.result as string);
      reader.readAsDataURL(new Blob([file], { type: 'image/svg+xml' }));
      return () => reader.abort();
    }
    const { kind, format } = found;
    if (!kind || !format) return;
    const type = `${kind === 'picture' ? 'image' : kind}/${SUBTYPES[format] ?? format}`;
    const url = (src = URL.createObjectURL(new Blob([file], { type })));
    return () => URL.revokeObjectURL(url);
  });
</script>

{#if failed}
  <Notice
    icon={ImageOff}
    title="This picture cannot be shown"
    text="It is damaged, or this browser does not know its format."
  />
{:else if !found.kind && !svg}
  <Notice
    icon={FileBox}
    title="No picture"
    text="This file holds nothing that can be shown or played."
  />
{:else if src && (found.kind === 'video' || found.kind === 'audio')}
  <Player kind={found.kind} {src} name={file.name} />
{:else if src}
  <img {src} alt={file.name} draggable="false" onerror={() => (failed = true)} />
{/if}

<style>
  img {
    width: 100%;
    height: 100%;
    object-fit: scale-down;
  }
</style>
