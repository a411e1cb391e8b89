<!-- @component The sidebar's section for sources and their folders. -->
<script lang="ts">
  import FolderPlus from '@lucide/svelte/icons/folder-plus';
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import { jobs } from '../activity/jobs.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import type { FolderNode } from './folder-tree';
  import FolderTree from './FolderTree.svelte';
  import OfflineSources from './OfflineSources.svelte';
  import { sources } from './sources.svelte';

  const FILTER_FROM = 15;
  const size = (level: FolderNode[]): number =>
    level.reduce((sum, node) => sum + 1 + size(node.children), 0);

  let filter = $state('');
  const many = $derived(size(sources.tree) >= FILTER_FROM);
</script>

<section aria-labelledby="folders-title">
  <header>
    <h2 id="folders-title" class="eyebrow">Folders</h2>
    <IconButton
      icon={RefreshCw}
      label="Rescan"
      class={{ scanning: jobs.scanning }}
      disabled={sources.list.length === 0}
      onclick={() => jobs.scan()}
    />
    <IconButton icon={FolderPlus} label="Add a folder" onclick={() => (sources.adding = true)} />
  </header>
  <OfflineSources />
  {#if many || filter}
    <input
      class="field"
      type="search"
      aria-label="Filter folders"
      placeholder="Filter folders"
      bind:value={filter}
    />
  {/if}
  {#if sources.none || sources.error}
    <p class="muted">{sources.error ?? 'No folders yet.'}</p>
  {:else}
    <FolderTree roots={sources.tree} {filter} />
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: calc(5 * var(--control));
    border-top: 1px solid var(--line);
  }

  header {
    display: flex;
    align-items: center;
    padding: 6px 8px 4px 16px;

    :global(.scanning svg) {
      color: var(--accent);
      animation: spin 1.6s linear infinite;
    }
  }

  h2 {
    flex: 1;
  }

  input {
    flex: none;
    height: calc(var(--control) - 2px);
    margin: 0 8px 6px;
    padding: 0 8px;
    background: var(--canvas);
  }

  p {
    padding: 2px 16px;
  }
</style>
