<!-- @component Marks a tile as a video or a sound, with its length. -->
<script lang="ts">
  import AudioLines from '@lucide/svelte/icons/audio-lines';
  import Play from '@lucide/svelte/icons/play';
  import { formatLength } from '../ui/format';

  const { kind, duration }: { kind: 'video' | 'audio'; duration?: number | null } = $props();
</script>

<span>
  {#if kind === 'video'}
    <Play role="img" aria-label="Video" fill="currentColor" />
  {:else}
    <AudioLines role="img" aria-label="Audio" />
  {/if}
  {#if duration}<time>{formatLength(duration)}</time>{/if}
</span>

<style>
  span {
    position: absolute;
    top: clamp(2px, 4cqw, 6px);
    right: var(--beside-tick, clamp(2px, 4cqw, 6px));
    display: flex;
    align-items: center;
    gap: 4px;
    height: 20px;
    padding: 0 6px;
    border-radius: 10px;
    background: #000000b3;
    color: #fff;
    font-size: 11px;
    font-weight: 500;
    font-variant-numeric: tabular-nums;

    :global(svg) {
      width: 11px;
      height: 11px;
    }
  }

  @container (width < 64px) {
    time {
      display: none;
    }
  }
</style>
