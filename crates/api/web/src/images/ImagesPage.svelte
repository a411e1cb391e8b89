<script lang="ts">
  import FolderPlus from '@lucide/svelte/icons/folder-plus';
  import SlidersHorizontal from '@lucide/svelte/icons/sliders-horizontal';
  import { frame } from '../shell/frame.svelte';
  import KeyHelp from '../shell/KeyHelp.svelte';
  import PageHeader from '../shell/PageHeader.svelte';
  import AddSource from '../sources/AddSource.svelte';
  import { sources } from '../sources/sources.svelte';
  import Notice from '../ui/Notice.svelte';
  import Popover from '../ui/Popover.svelte';
  import Results from './Results.svelte';
  import SearchBox from './SearchBox.svelte';
  import ViewOptions from './ViewOptions.svelte';

  let results = $state<Results>();
</script>

{#if sources.none}
  <PageHeader><h1>Images</h1></PageHeader>
  <div class="welcome">
    <Notice
      icon={FolderPlus}
      title="Add your output folder"
      text="Every picture in it becomes searchable by its prompt, and new ones appear as they are saved. Your files stay where they are, unchanged."
    >
      <AddSource />
    </Notice>
  </div>
{:else}
  <PageHeader>
    <SearchBox onleave={() => results?.focus()} />
    {#if frame.narrow}
      <Popover icon={SlidersHorizontal} label="View options" width={240}>
        <ViewOptions stacked />
      </Popover>
    {:else}
      <ViewOptions />
    {/if}
    <KeyHelp places={['Marking', 'Cards', 'Search', 'Folders', 'Viewer', 'Clips']} />
  </PageHeader>
  <Results bind:this={results} />
{/if}

<style>
  .welcome {
    display: flex;
    flex: 1;
    overflow: auto;
  }
</style>
