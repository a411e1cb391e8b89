<script lang="ts">
  import FileUp from '@lucide/svelte/icons/file-up';
  import IconButton from '../../ui/IconButton.svelte';
  import ImportDialog from './ImportDialog.svelte';

  let open = $state(false);
</script>

<IconButton icon={FileUp} label="Import prompts" onclick={() => (open = true)} />
{#if open}<ImportDialog onclose={() => (open = false)} />{/if}
