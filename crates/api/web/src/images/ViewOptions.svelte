<script lang="ts">
  import LayoutDashboard from '@lucide/svelte/icons/layout-dashboard';
  import LayoutGrid from '@lucide/svelte/icons/layout-grid';
  import List from '@lucide/svelte/icons/list';
  import ExportCsv from '../system/import/ExportCsv.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import Select from '../ui/Select.svelte';
  import CardSize from './CardSize.svelte';
  import { navigation } from './navigation.svelte';
  import { LAYOUTS, SORTS } from './view';

  const { stacked = false }: { stacked?: boolean } = $props();

  const ICONS = [
    { layout: 'grid', icon: LayoutGrid },
    { layout: 'masonry', icon: LayoutDashboard },
    { layout: 'list', icon: List },
  ] as const;
</script>

<div class={['options', { stacked }]}>
  <CardSize />

  <Select
    label="Sort"
    options={SORTS}
    value={navigation.view.sort}
    onchoose={(sort) => navigation.filter({ sort })}
  />

  <div class="layouts" role="group" aria-label="Layout">
    {#each ICONS as { layout, icon } (layout)}
      <IconButton
        {icon}
        label={LAYOUTS[layout]}
        aria-pressed={navigation.view.layout === layout}
        onclick={() => navigation.arrange(layout)}
      />
    {/each}
  </div>

  <ExportCsv view={navigation.view} labelled={stacked} />
</div>

<style>
  .options,
  .options > * {
    display: flex;
    align-items: center;
  }

  .options {
    gap: 12px;
  }

  .stacked {
    flex-direction: column-reverse;
    align-items: stretch;
  }

  .layouts {
    gap: 2px;
  }

  .stacked .layouts > :global(*) {
    flex: 1;
  }
</style>
