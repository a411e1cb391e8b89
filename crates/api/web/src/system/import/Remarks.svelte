<!-- @component A list of an import's remarks, folded if it is long. -->
<script lang="ts">
  import type { Imported } from '../../api/client';
  import { formatNumber } from '../../ui/format';

  interface Props {
    title: string;
    list: Imported['skipped'];
    /** How many there are in all. */
    count?: number;
  }

  const { title, list, count = list.length }: Props = $props();
</script>

{#if count > 0}
  <details open={count <= 3}>
    <summary>{title} <span class="count">{formatNumber(count)}</span></summary>
    <ul>
      {#each list as { place, text }, index (index)}
        <li><span class="muted">{place}:</span> {text}</li>
      {/each}
      {#if count > list.length}
        <li class="muted">and {formatNumber(count - list.length)} more</li>
      {/if}
    </ul>
  </details>
{/if}

<style>
  summary {
    font-weight: 500;
  }

  ul {
    max-height: 160px;
    margin-top: 4px;
    overflow-y: auto;
    font-size: 12px;
  }
</style>
