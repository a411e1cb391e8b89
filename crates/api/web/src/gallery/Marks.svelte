<script lang="ts">
  import Heart from '@lucide/svelte/icons/heart';
  import Star from '@lucide/svelte/icons/star';
  import type { ImageCard } from '../api/client';
  import { marks } from '../marks/marks.svelte';

  /** A `badge` lies over a picture. */
  const { item, badge = false }: { item: ImageCard; badge?: boolean } = $props();

  const { rating, favorite } = $derived(marks.of(item));
</script>

{#if item.missing || favorite || rating}<span class={{ badge }}>
    {#if item.missing}Missing{/if}
    {#if favorite}<Heart
        color="var(--negative)"
        role="img"
        aria-label="Favourite"
        fill="var(--negative)"
      />{/if}
    {#if rating}<Star fill="currentColor" role="img" aria-label="Rating" />{rating}{/if}
  </span>{/if}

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

  .badge {
    position: absolute;
    top: 6px;
    left: 6px;
    padding: 2px 6px;
    border-radius: 10px;
    background: var(--raised);
  }
</style>
