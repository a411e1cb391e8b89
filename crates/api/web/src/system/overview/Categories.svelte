<script lang="ts">
  import { fieldQuery, imagesHash } from '../../images/view';
  import { formatNumber } from '../../ui/format';
  import Panel from '../Panel.svelte';
  import Table from '../Table.svelte';
  import type { Stats } from './stats';

  const { categories }: Pick<Stats, 'categories'> = $props();

  const SHOWN = 10;
  let all = $state(false);
</script>

<Panel title="Use by category" text="What the prompts of each category have made.">
  <Table columns={['Category', 'Prompts', 'Uses', 'Images', 'Rating']}>
    {#each all ? categories : categories.slice(0, SHOWN) as row (row.name ?? '')}
      <tr>
        {#if row.name}
          <th>
            <a class="link" href={imagesHash({ q: fieldQuery('category', row.name) })}>
              {row.name}
            </a>
          </th>
        {:else}
          <th class="muted">No category</th>
        {/if}
        <td>{formatNumber(row.prompts)}</td>
        <td>{formatNumber(row.uses)}</td>
        <td>{formatNumber(row.images)}</td>
        <td>{row.average_rating?.toFixed(1) ?? '–'}</td>
      </tr>
    {/each}
  </Table>
  {#if !all && categories.length > SHOWN}
    <button class="link" onclick={() => (all = true)}>
      Show all {formatNumber(categories.length)}
    </button>
  {/if}
</Panel>
