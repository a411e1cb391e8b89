<script lang="ts">
  import CopyButton from '../ui/CopyButton.svelte';
  import type { Fact } from './settings';

  const { facts, onsearch }: { facts: Fact[]; onsearch: (query: string) => void } = $props();
</script>

<dl>
  {#each facts.filter(({ text }) => text) as { label, text, note, query, copy }, index (index)}
    <dt class="muted">{label}</dt>
    <dd>
      <span class="value">
        {#if query}
          <button title="Search for {query}" onclick={() => onsearch(query)}>{text}</button>
        {:else}
          {text}
        {/if}
        {#if note}<span class="count">{note}</span>{/if}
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

  button {
    color: var(--accent);
    text-align: left;
    outline-offset: 1px;
  }

  button:hover {
    text-decoration: underline;
  }

  .count {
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
