<!-- @component The line above the prompts: how many there are, and the filters that are set. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { formatCount } from '../ui/format';
  import type { ListView } from './address';

  interface Props {
    view: ListView;
    total: number | undefined;
    onchange: (change: Partial<ListView>) => void;
  }

  const { view, total, onchange }: Props = $props();
</script>

{#snippet filter(name: string, without: Partial<ListView>)}
  <button class="tag" aria-label="Drop the filter {name}" onclick={() => onchange(without)}>
    <span class="truncate" dir="auto">{name}</span><X />
  </button>
{/snippet}

<div>
  <h1>Library</h1>
  <span class="count" role="status" data-testid="prompts">
    {total === undefined ? '' : formatCount(total, 'prompt')}
  </span>
  {#if view.archived}{@render filter('Archive', { archived: false })}{/if}
  {#if view.category}{@render filter(`Category: ${view.category}`, { category: '' })}{/if}
  {#each view.tag as tag, index (tag)}
    {#if index > 0 && view.any}<span class="muted">or</span>{/if}
    {@render filter(tag, { tag: view.tag.toSpliced(index, 1) })}
  {/each}
  {#if view.rating}{@render filter(`★ ${view.rating}+`, { rating: 0 })}{/if}
</div>

<style>
  div {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px;
    min-height: 40px;
    padding: 6px calc(var(--inset) + 2px);
  }

  h1 {
    font-size: 13px;
    font-weight: 600;
  }

  .count {
    margin: 0 8px 0 5px;
  }

  button {
    display: flex;
    align-items: center;
    gap: 4px;
    max-width: 100%;
    height: calc(var(--control) - 8px);
    background: var(--selected);
    color: var(--text);
    font-size: 12px;

    :global(svg) {
      width: 12px;
    }
  }
</style>
