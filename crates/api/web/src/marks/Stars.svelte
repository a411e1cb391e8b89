<!-- @component A rating. Choosing the present one clears it. -->
<script lang="ts">
  import Star from '@lucide/svelte/icons/star';
  import type { Snippet } from 'svelte';
  import { formatCount } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import { RATINGS } from './edit';

  interface Props {
    rating: number | null | undefined;
    onrate: (rating: number | null) => void;
    /** Whether the digits rate here too. */
    keyed?: boolean;
    /** More buttons on the same line. */
    children?: Snippet;
  }

  const { rating, onrate, keyed = false, children }: Props = $props();
</script>

<div role="group" aria-label="Rating">
  {#each RATINGS as stars (stars)}
    <IconButton
      icon={Star}
      label={formatCount(stars, 'star')}
      shortcut={!keyed ? undefined : stars === rating ? '0 clears' : String(stars)}
      class={{ lit: stars <= (rating ?? 0) }}
      aria-pressed={stars === rating}
      onclick={() => onrate(stars === rating ? null : stars)}
    />
  {/each}
  {@render children?.()}
</div>

<style>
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

    :global(.icon-button.lit:not(:hover)) {
      background: none;
    }

    :global(.lit svg) {
      color: var(--lit);
      fill: currentColor;
    }
  }
</style>
