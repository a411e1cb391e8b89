<!-- @component The graph's nodes, filtered by any word of their class, title or inputs. -->
<script lang="ts">
  import Workflow from '@lucide/svelte/icons/workflow';
  import { tick } from 'svelte';
  import { SvelteSet } from 'svelte/reactivity';
  import type { GraphNode } from '../api/client';
  import { formatCount, formatNumber } from '../ui/format';
  import { nearView } from '../ui/near-view';
  import Notice from '../ui/Notice.svelte';
  import NodeRow from './NodeRow.svelte';

  const { nodes, partial }: { nodes: GraphNode[]; partial: boolean } = $props();

  const BATCH = 100;

  let filter = $state('');
  let drawn = $state(BATCH);
  let list = $state<HTMLElement>();
  const opened = new SvelteSet<string>();

  const byId = $derived(new Map(nodes.map((node) => [node.id, node])));
  const texts = $derived(
    nodes.map((node) =>
      [`#${node.id}`, node.class, node.title, ...node.inputs.flatMap((it) => [it.name, it.value])]
        .join('\n')
        .toLowerCase(),
    ),
  );
  const words = $derived(filter.toLowerCase().split(/\s+/).filter(Boolean));
  const found = $derived(nodes.filter((_, at) => words.every((word) => texts[at]?.includes(word))));

  /** Opens a node and moves the focus to it, wherever it is in the list. */
  export async function jump(id: string) {
    if (!found.some((node) => node.id === id)) filter = '';
    const index = found.findIndex((node) => node.id === id);
    drawn = Math.max(drawn, index + BATCH);
    opened.add(id);
    await tick();
    const row = list?.children[index];
    row?.scrollIntoView({ block: 'nearest' });
    row?.querySelector('button')?.focus();
  }
</script>

{#if nodes.length === 0}
  <Notice icon={Workflow} title="No nodes" text="This file holds no ComfyUI graph or workflow." />
{:else}
  <div>
    <div class="filter">
      <input
        class="field"
        type="search"
        aria-label="Filter the nodes"
        placeholder="Class, title or value"
        spellcheck="false"
        bind:value={filter}
        oninput={() => (drawn = BATCH)}
      />
      {#if words.length > 0}
        <span class="count" role="status">
          {formatNumber(found.length)} of {formatNumber(nodes.length)}
        </span>
      {/if}
    </div>
    {#if partial}<div class="origin">The graph is too large to list in full.</div>{/if}
    <ul aria-label="Nodes" bind:this={list}>
      {#each found.slice(0, drawn) as node (node)}
        <NodeRow
          {node}
          {byId}
          {words}
          open={opened.has(node.id)}
          ontoggle={() => opened.delete(node.id) || opened.add(node.id)}
          onjump={jump}
        />
      {/each}
    </ul>
    {#if found.length > drawn}
      {#key drawn}<div {@attach nearView(() => (drawn += BATCH))}></div>{/key}
    {:else if found.length === 0}
      <p class="muted">None of the {formatCount(nodes.length, 'node')} has these words.</p>
    {/if}
  </div>
{/if}

<style>
  .filter {
    position: sticky;
    top: var(--tabs);
    z-index: 1;
    display: flex;
    align-items: center;
    gap: 8px;
    margin: -8px -6px 0;
    padding: 8px 6px;
    background: var(--panel);
  }

  input {
    flex: 1;
    background: var(--canvas);
  }

  ul {
    margin: 0 -6px;
  }

  p {
    padding: 24px 0;
    text-align: center;
  }
</style>
