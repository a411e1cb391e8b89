<script lang="ts">
  import Heart from '@lucide/svelte/icons/heart';
  import Star from '@lucide/svelte/icons/star';
  import type { ImageCard } from '../api/client';

  const { item }: { item: ImageCard } = $props();
</script>

<span>
  {#if item.missing}Missing{/if}
  {#if item.favorite}<Heart
      color="var(--negative)"
      role="img"
      aria-label="Favourite"
      fill="var(--negative)"
    />{/if}
  {#if item.rating}<Star fill="currentColor" role="img" aria-label="Rating" />{item.rating}{/if}
</span>

<style>
  span {
    display: flex;
    flex: none;
    align-items: center;
    gap: 3px;
    color: var(--caution);
    font-size: 11px;
    font-weight: 600;

    :global(svg) {
      width: 11px;
      height: 16px;
    }
  }
</style>
