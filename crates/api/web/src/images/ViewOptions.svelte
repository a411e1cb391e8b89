<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import Image from '@lucide/svelte/icons/image';
  import LayoutDashboard from '@lucide/svelte/icons/layout-dashboard';
  import LayoutGrid from '@lucide/svelte/icons/layout-grid';
  import List from '@lucide/svelte/icons/list';
  import IconButton from '../ui/IconButton.svelte';
  import { navigation } from './navigation.svelte';
  import { SORTS, type Sort } from './view';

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

  <div class="sort">
    <select
      class="field"
      aria-label="Sort"
      value={navigation.view.sort}
      onchange={(event) => navigation.filter({ sort: event.currentTarget.value as Sort })}
    >
      {#each Object.entries(SORTS) as [value, label] (value)}
        <option {value}>{label}</option>
      {/each}
    </select>
    <ChevronDown />
  </div>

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

  .sort {
    position: relative;

    :global(svg) {
      position: absolute;
      right: 7px;
      color: var(--muted);
      pointer-events: none;
    }
  }

  select {
    flex: 1;
    padding-right: 28px;
    appearance: none;
  }

  .layouts {
    gap: 2px;
  }

  .stacked .layouts > :global(*) {
    flex: 1;
  }
</style>
