<!-- @component Moves an image to the trash or, if it is there, puts it back. -->
<script lang="ts">
  import ArchiveRestore from '@lucide/svelte/icons/archive-restore';
  import Trash from '@lucide/svelte/icons/trash-2';
  import IconButton from '../ui/IconButton.svelte';

  const { trashed = false, onclick }: { trashed?: boolean; onclick: () => void } = $props();
</script>

{#if trashed}
  <IconButton icon={ArchiveRestore} label="Put back" {onclick} />
{:else}
  <IconButton icon={Trash} label="Move to the trash" shortcut="Del" {onclick} />
{/if}
