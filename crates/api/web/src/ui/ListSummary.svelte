<!-- @component The line above a list: its name, its count, and the filters that are set. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    count: string;
    /** Names the count for tests. */
    id: string;
    children: Snippet<[filter: Snippet<[name: string, drop: () => void]>]>;
  }

  const { title, count, id, children }: Props = $props();
</script>

{#snippet filter(name: string, drop: () => void)}
  <button class="tag" aria-label="Drop the filter {name}" onclick={drop}>
    <span class="truncate" dir="auto">{name}</span><X />
  </button>
{/snippet}

<div>
  <h1>{title}</h1>
  <span class="count" role="status" data-testid={id}>{count}</span>
  {@render children(filter)}
</div>

<style>
  div {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px;
    min-height: 40px;
    padding: 6px calc(var(--inset, 12px) + 2px);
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
