<!-- @component The tile of a file that has no picture to show. -->
<script lang="ts">
  import AudioLines from '@lucide/svelte/icons/audio-lines';
  import Film from '@lucide/svelte/icons/film';
  import ImageOff from '@lucide/svelte/icons/image-off';
  import type { ImageCard } from '../api/client';
  import { fileName } from '../ui/format';

  const { item }: { item: ImageCard } = $props();

  const KINDS = {
    picture: { icon: ImageOff, label: 'Cannot be shown' },
    video: { icon: Film, label: 'Video' },
    audio: { icon: AudioLines, label: 'Audio' },
  };
  const kind = $derived(KINDS[item.kind]);
</script>

<div class={item.kind} aria-hidden="true">
  <kind.icon />
  <strong>{kind.label}</strong>
  <span class="truncate">{fileName(item.path)}</span>
</div>

<style>
  div {
    --tint: var(--muted);
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    padding: 8px;
    background: linear-gradient(160deg, color-mix(in srgb, var(--tint) 18%, transparent), #0000);
    color: var(--tint);
    font-size: 12px;

    :global(svg) {
      width: clamp(18px, 18cqh, 40px);
      height: auto;
      stroke-width: 1.4;
    }
  }

  .video {
    --tint: var(--accent);
  }

  .audio {
    --tint: light-dark(#7443c9, #b596f2);
  }

  strong {
    margin-top: 8px;
    font-weight: 500;
  }

  span {
    max-width: 100%;
    color: var(--muted);
    font-size: 11px;
  }

  @container (width < 110px) or (height < 90px) {
    strong,
    span {
      display: none;
    }
  }
</style>
