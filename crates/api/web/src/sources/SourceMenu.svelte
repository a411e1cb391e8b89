<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import FolderMinus from '@lucide/svelte/icons/folder-minus';
  import type { Source } from '../api/client';
  import Popover from '../ui/Popover.svelte';
  import { sources } from './sources.svelte';

  const { source }: { source: Source } = $props();

  const ITEMS = [
    { action: 'relocate', label: 'Relocate…', icon: FolderInput },
    { action: 'remove', label: 'Remove…', icon: FolderMinus },
  ] as const;
</script>

<span class="source-menu">
  <Popover icon={Ellipsis} label="Actions for {source.name}" width={160}>
    {#snippet children(close)}
      {#each ITEMS as item (item.action)}
        <button
          onclick={() => {
            close();
            sources.changing = { action: item.action, source };
          }}
        >
          <item.icon />
          {item.label}
        </button>
      {/each}
    {/snippet}
  </Popover>
</span>

<style>
  .source-menu {
    display: flex;
    margin: 0 -6px 0 -4px;

    > :global(.icon-button) {
      width: calc(var(--control) - 6px);
      height: calc(var(--control) - 6px);
    }

    /* A source may be the last row on the screen. */
    > :global(div[popover]) {
      top: min(var(--top) - 6px, 100dvh - 2 * var(--control) - 18px);
      max-height: none;
      padding: 4px;
      color: var(--text);
    }
  }

  button {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    height: var(--control);
    padding: 0 8px;
    border-radius: var(--radius);
  }

  button:hover {
    background: var(--hover);
  }
</style>
