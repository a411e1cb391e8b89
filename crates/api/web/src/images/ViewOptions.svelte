<script lang="ts">
  import Image from '@lucide/svelte/icons/image';
  import LayoutDashboard from '@lucide/svelte/icons/layout-dashboard';
  import LayoutGrid from '@lucide/svelte/icons/layout-grid';
  import List from '@lucide/svelte/icons/list';
  import ExportCsv from '../system/ExportCsv.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import Select from '../ui/Select.svelte';
  import { navigation } from './navigation.svelte';
  import { SORTS } from './view';

  const { stacked = false }: { stacked?: boolean } = $props();

  const LAYOUTS = [
    { layout: 'grid', label: 'Grid', icon: LayoutGrid },
    { layout: 'masonry', label: 'Masonry', icon: LayoutDashboard },
    { layout: 'list', label: 'List', icon: List },
  ] as const;
</script>

<div class={['options', { stacked }]}>
  <label class="size" title="Card size">
    <Image />
    <input
      type="range"
      aria-label="Card size"
      min="80"
      max="480"
      step="20"
      bind:value={navigation.cardSize.value}
    />
  </label>

  <Select
    label="Sort"
    options={SORTS}
    value={navigation.view.sort}
    onchoose={(sort) => navigation.filter({ sort })}
  />

  <div class="layouts" role="group" aria-label="Layout">
    {#each LAYOUTS as { layout, label, icon } (layout)}
      <IconButton
        {icon}
        {label}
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

  .size {
    gap: 8px;
    color: var(--muted);
  }

  input {
    flex: 1;
    width: 90px;
    height: var(--control);
    appearance: none;
    background: linear-gradient(var(--selected) 0 0) center / 100% 4px no-repeat;
    cursor: pointer;
    outline-offset: 0;
  }

  input::-webkit-slider-thumb {
    width: 13px;
    height: 13px;
    appearance: none;
    border-radius: 50%;
    background: var(--muted);
  }

  input::-moz-range-thumb {
    width: 13px;
    height: 13px;
    border: 0;
    background: var(--muted);
  }

  .layouts {
    gap: 2px;
  }

  .stacked .layouts > :global(*) {
    flex: 1;
  }
</style>
