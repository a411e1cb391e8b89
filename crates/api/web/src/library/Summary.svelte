<!-- @component The line above the prompts: how many there are, and the filters that are set. -->
<script lang="ts">
  import { formatCount } from '../ui/format';
  import ListSummary from '../ui/ListSummary.svelte';
  import type { ListView } from './address';

  interface Props {
    view: ListView;
    total: number | undefined;
    onchange: (change: Partial<ListView>) => void;
  }

  const { view, total, onchange }: Props = $props();

  const to = (change: Partial<ListView>) => () => onchange(change);
</script>

<ListSummary
  title="Library"
  count={total === undefined ? '' : formatCount(total, 'prompt')}
  id="prompts"
>
  {#snippet children(filter)}
    {#if view.archived}{@render filter('Archive', to({ archived: false }))}{/if}
    {#if view.category}{@render filter(`Category: ${view.category}`, to({ category: '' }))}{/if}
    {#each view.tag as tag, index (tag)}
      {#if index > 0 && view.any}<span class="muted">or</span>{/if}
      {@render filter(tag, to({ tag: view.tag.toSpliced(index, 1) }))}
    {/each}
    {#if view.rating}{@render filter(`★ ${view.rating}+`, to({ rating: 0 }))}{/if}
  {/snippet}
</ListSummary>
