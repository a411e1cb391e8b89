<!-- @component Switches between the views of a page or panel. It is as high as its parent. -->
<script lang="ts" generics="Id extends string">
  import { formatNumber } from './format';

  interface Props {
    label: string;
    tabs: { id: Id; title: string; count?: number }[];
    current: Id;
    onchoose: (id: Id) => void;
  }

  const { label, tabs, current, onchoose }: Props = $props();
</script>

<div role="group" aria-label={label}>
  {#each tabs as { id, title, count } (id)}
    <button aria-pressed={id === current} onclick={() => onchoose(id)}>
      {title}
      {#if count}<span class="count">{formatNumber(count)}</span>{/if}
    </button>
  {/each}
</div>

<style>
  div {
    display: flex;
    height: 100%;
  }

  button {
    position: relative;
    padding: 0 8px;
    color: var(--muted);
    font-weight: 500;
    white-space: nowrap;
  }

  button:hover,
  [aria-pressed='true'] {
    color: var(--text);
  }

  [aria-pressed='true']::after {
    content: '';
    position: absolute;
    inset: auto 8px -1px;
    border-bottom: 2px solid var(--accent);
  }

  .count {
    margin-left: 2px;
    font-weight: 400;
  }
</style>
