<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { GraphNode } from '../api/client';
  import { fieldQuery } from '../images/view';
  import Searchable from './Searchable.svelte';

  interface Props {
    node: GraphNode;
    byId: Map<string, GraphNode>;
    /** The filter's words, in lower case. */
    words: string[];
    open: boolean;
    ontoggle: () => void;
    onjump: (id: string) => void;
  }

  const { node, byId, words, open, ontoggle, onjump }: Props = $props();

  // A closed node still shows the inputs that the filter found it by.
  const inputs = $derived(
    node.inputs.filter(
      ({ name, value }) =>
        open || words.some((word) => `${name}\n${value ?? ''}`.toLowerCase().includes(word)),
    ),
  );
</script>

<li class={{ open }}>
  <button class="head" aria-expanded={open} onclick={ontoggle}>
    <ChevronRight />
    <span class="truncate" title={node.class}>
      {node.title || node.class}
      {#if node.title && node.title !== node.class}<span class="muted">{node.class}</span>{/if}
    </span>
    <span class="count truncate">#{node.id}</span>
  </button>
  {#if open || inputs.length > 0}
    <dl>
      {#if open}
        <dt class="muted">Class</dt>
        <dd><Searchable text={node.class} query={fieldQuery('node', node.class)} /></dd>
      {/if}
      {#each inputs as { name, value, truncated, from }, index (index)}
        {const source = $derived(from && byId.get(from.node))}
        <dt class="muted">{name}</dt>
        <dd>
          {#if from && source}
            <button class="link" title="Go to this node" onclick={() => onjump(source.id)}>
              ← {source.title || source.class} #{source.id}
            </button>
            {#if from.slot}<span class="count">output {from.slot}</span>{/if}
          {:else if from}
            <span class="muted">← #{from.node}, which is not in the file</span>
          {:else if value}
            <code dir="auto">{value}</code>
            {#if truncated}<i class="muted">The file holds more.</i>{/if}
          {:else}
            <i class="muted">{value === '' ? 'empty' : 'none'}</i>
          {/if}
        </dd>
      {/each}
    </dl>
  {/if}
</li>

<style>
  li {
    border-radius: var(--radius);
    scroll-margin: calc(var(--tabs) + var(--control) + 20px) 0 12px;
  }

  .open {
    margin-block: 2px;
    background: var(--hover);
  }

  .open:focus-within {
    box-shadow: inset 0 0 0 1px var(--accent);
  }

  .head {
    display: flex;
    align-items: center;
    gap: 4px;
    width: 100%;
    height: var(--control);
    padding: 0 8px 0 4px;
    border-radius: inherit;
    text-align: left;
    scroll-margin: inherit;

    :global(svg) {
      width: 14px;
      color: var(--muted);
    }
  }

  .head:hover {
    background: var(--hover);
  }

  .open .head :global(svg) {
    rotate: 90deg;
  }

  .head .muted {
    margin-left: 4px;
    font-size: 12px;
  }

  .head .count {
    max-width: 35%;
    margin-left: auto;
  }

  dl {
    display: grid;
    grid-template-columns: min(130px, 42%) minmax(0, 1fr);
    gap: 5px 8px;
    padding: 2px 8px 10px 22px;
    font-size: 12px;
    overflow-wrap: anywhere;
  }

  code {
    display: block;
    max-height: 16em;
    overflow: hidden auto;
    white-space: pre-wrap;
  }
</style>
