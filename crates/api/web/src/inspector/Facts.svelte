<script lang="ts">
  import CopyButton from '../ui/CopyButton.svelte';
  import { isShown, type Fact } from './facts';
  import { ORIGINS } from './origins';
  import Searchable from './Searchable.svelte';

  interface Props {
    facts: Fact[];
    /** Whether each row says where it comes from. */
    origins?: boolean;
  }

  const { facts, origins = false }: Props = $props();

  const DOUBTS = {
    unresolved: { word: 'Unknown', why: 'It was set during the run, or cannot be read.' },
    ambiguous: { word: 'Ambiguous', why: 'Several values fit this file.' },
  };
</script>

<dl>
  {#each facts.filter(isShown) as { label, text, note, query, copy, doubt, origin }, index (index)}
    <dt class="muted">{label}</dt>
    <dd>
      <span class="value">
        {#if doubt}
          <span class="tag doubt" title={DOUBTS[doubt].why}>{DOUBTS[doubt].word}</span>
        {:else if text && query}
          <Searchable {text} {query} />
        {:else}
          {text}
        {/if}
        {#if note}<span class="count">{note}</span>{/if}
        {#if origins && origin}<span class="tag">{ORIGINS[origin].word}</span>{/if}
      </span>
      {#if copy}<span class="copy"><CopyButton text={copy} what={label} compact /></span>{/if}
    </dd>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: min(88px, 40%) minmax(0, 1fr);
  }

  dt,
  .value {
    padding: 3px 0;
  }

  dd {
    display: flex;
    align-items: start;
  }

  .value {
    flex: 1;
    overflow-wrap: anywhere;
  }

  .count,
  .tag:not(.doubt) {
    margin-left: 4px;
  }

  .copy {
    --control: 30px;
    display: flex;
  }

  @media (hover: hover) {
    dd:not(:hover, :focus-within) .copy {
      opacity: 0;
    }
  }
</style>
