<script lang="ts">
  import type { Generation } from '../api/client';
  import { settingsOf } from './facts';
  import Facts from './Facts.svelte';
  import PromptBlock from './PromptBlock.svelte';
  import Section from './Section.svelte';

  interface Props {
    made: Generation;
    /** Shows a node in the node list, if that holds it. */
    showNode: (id: string) => (() => void) | undefined;
  }

  const { made, showNode }: Props = $props();
</script>

<Section title="Passes">
  {#each made.passes as pass, index (index)}
    {const show = $derived(showNode(pass.node))}
    <details>
      <summary>{pass.class} <span class="muted">#{pass.node}</span></summary>
      <div>
        {#each ['positive', 'negative'] as const as side (side)}
          {#if JSON.stringify(pass[side]) !== JSON.stringify(made[side])}
            <PromptBlock
              {side}
              prompt={pass[side]}
              other={side === 'positive' ? pass.negative : pass.positive}
            />
          {/if}
        {/each}
        <Facts facts={settingsOf(pass)} />
        {#if show}<button class="link" onclick={show}>Show its node</button>{/if}
      </div>
    </details>
  {/each}
</Section>

<style>
  summary {
    padding: calc(var(--control) / 2 - 12px) 0;
    overflow-wrap: anywhere;
  }

  div {
    display: grid;
    grid-template-columns: 100%;
    gap: 8px;
    padding: 2px 0 10px 14px;
  }

  button {
    justify-self: start;
  }
</style>
