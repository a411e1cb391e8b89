<!-- @component The rating, favourite, tags and note of an image. -->
<script lang="ts">
  import Heart from '@lucide/svelte/icons/heart';
  import Star from '@lucide/svelte/icons/star';
  import type { ImageCard } from '../api/client';
  import { formatCount } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import { RATINGS } from './keys';
  import { marks } from './marks.svelte';
  import Note from './Note.svelte';
  import Tags from './Tags.svelte';

  const { image }: { image: ImageCard } = $props();

  const { rating, favorite } = $derived(marks.of(image));
</script>

<section aria-label="Marks">
  <div role="group" aria-label="Rating and favourite">
    {#each RATINGS as stars (stars)}
      <IconButton
        icon={Star}
        label={formatCount(stars, 'star')}
        shortcut={stars === rating ? '0 clears' : String(stars)}
        class={['star', { lit: stars <= (rating ?? 0) }]}
        aria-pressed={stars === rating}
        onclick={() => marks.edit(image, { rating: stars === rating ? null : stars })}
      />
    {/each}
    <IconButton
      icon={Heart}
      label="Favourite"
      shortcut="P"
      class={['heart', { lit: favorite }]}
      aria-pressed={favorite}
      onclick={() => marks.toggleFavorite(image)}
    />
  </div>
  {#key image.id}
    <Tags {image} />
    <Note {image} />
  {/key}
</section>

<style>
  section {
    display: grid;
    grid-template-columns: 100%;
    gap: 6px;
    margin-top: -4px;
  }

  div {
    --lit: light-dark(#c98400, var(--caution));
    display: flex;
    margin: 0 -5px;

    :global(.icon-button) {
      flex-shrink: 1;
    }

    :global(svg) {
      width: 18px;
      height: 18px;
    }

    :global(.heart) {
      --lit: var(--negative);
      margin-left: auto;
    }

    :global(.lit:not(:hover)) {
      background: none;
    }

    :global(.lit svg) {
      color: var(--lit);
      fill: currentColor;
    }
  }
</style>
