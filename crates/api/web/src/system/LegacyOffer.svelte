<!-- @component Offers to import a Prompt Manager library, until that is done or declined. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { watch } from '../api/watch.svelte';
  import { sources } from '../sources/sources.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import { legacy } from './legacy.svelte';
  import LegacyDialog from './LegacyDialog.svelte';

  // Old libraries are looked for beside the sources.
  const count = $derived(sources.list.length);
  watch(() => count, legacy.reload);
</script>

{#if legacy.offered}
  <aside aria-label="Prompt Manager library">
    <p><b>Found a Prompt Manager library.</b> Bring over its prompts, tags and history?</p>
    <button class="button primary" onclick={() => (legacy.chosen = legacy.offered)}>Import…</button>
    <IconButton icon={X} label="Dismiss" onclick={() => legacy.dismiss()} />
  </aside>
{/if}

{#if legacy.chosen}
  <LegacyDialog {...legacy.chosen} onclose={() => (legacy.chosen = undefined)} />
{/if}

<style>
  aside {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 8px;
    padding: 6px 8px 6px 14px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }

  p {
    flex: 1 1 180px;
  }

  b {
    font-weight: 600;
  }
</style>
