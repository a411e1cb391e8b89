<!-- @component Whichever dialog for a source is open, from the sidebar or from a page. -->
<script lang="ts">
  import AddSourceDialog from './AddSourceDialog.svelte';
  import RelocateDialog from './RelocateDialog.svelte';
  import RemoveDialog from './RemoveDialog.svelte';
  import { sources } from './sources.svelte';
</script>

{#if sources.adding}<AddSourceDialog />{/if}
{#if sources.changing}
  {const Dialog = $derived(sources.changing.action === 'remove' ? RemoveDialog : RelocateDialog)}
  <Dialog source={sources.changing.source} onclose={() => (sources.changing = undefined)} />
{/if}
