<script lang="ts">
  import Heart from '@lucide/svelte/icons/heart';

  const { favorite, onclick }: { favorite: boolean; onclick: () => void } = $props();
</script>

<button
  class="icon-button"
  aria-label="Favourite"
  title="Favourite (P)"
  aria-pressed={favorite}
  {onclick}
>
  <Heart />
</button>

<style>
  button {
    margin-left: auto;
  }

  button[aria-pressed='true'] {
    color: var(--negative);

    &:not(:hover) {
      background: none;
    }

    :global(svg) {
      color: var(--negative);
      fill: currentColor;
    }
  }
</style>
