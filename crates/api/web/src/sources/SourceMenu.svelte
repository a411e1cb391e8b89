<script lang="ts">
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import FolderMinus from '@lucide/svelte/icons/folder-minus';
  import type { Source } from '../api/client';
  import Menu from '../ui/Menu.svelte';
  import { sources } from './sources.svelte';

  const { source }: { source: Source } = $props();

  const change = (action: 'relocate' | 'remove') => () => (sources.changing = { action, source });
</script>

<Menu
  label="Actions for {source.name}"
  items={[
    { label: 'Relocate…', icon: FolderInput, run: change('relocate') },
    { label: 'Remove…', icon: FolderMinus, run: change('remove') },
  ]}
/>
