<script lang="ts">
  import { formatCount, formatNumber } from '../../ui/format';
  import Table from '../Table.svelte';
  import Warning from '../Warning.svelte';
  import type { Review } from './restore';

  const { review }: { review: Review } = $props();

  const ROWS = [
    ['images', 'Images'],
    ['favorites', 'Favourites'],
    ['rated', 'Ratings'],
    ['notes', 'Notes'],
    ['prompts', 'Prompts'],
    ['variants', 'Variants'],
    ['tags', 'Tags'],
    ['collections', 'Collections'],
    ['runs', 'Runs'],
    ['views', 'Saved views'],
    ['sources', 'Folders'],
  ] as const;
  const { live, backup } = $derived(review);
</script>

<Table columns={['', 'Now', 'Backup', 'Change']}>
  {#each ROWS.filter(([key]) => key === 'images' || live?.[key] || backup[key]) as [key, name] (key)}
    {const change = $derived(live ? backup[key] - live[key] : 0)}
    <tr>
      <th>{name}</th>
      <td>{live ? formatNumber(live[key]) : '?'}</td>
      <td>{formatNumber(backup[key])}</td>
      <td style:color="var(--{change < 0 ? 'negative' : 'positive'})">
        {#if change}{change < 0 ? '−' : '+'}{formatNumber(Math.abs(change))}{/if}
      </td>
    </tr>
  {/each}
</Table>
{#if !live}<p>The present library is too damaged to be counted.</p>{/if}
{#if review.migrated}<p>The backup is from an older version, and has been upgraded.</p>{/if}
{#if review.documents_repaired > 0}
  <p>Repaired {formatCount(review.documents_repaired, 'stored workflow')}.</p>
{/if}
{#if review.documents_lost > 0}
  <Warning>
    {formatCount(review.documents_lost, 'stored workflow')} of
    {formatCount(review.images_affected, 'image')} could not be repaired, and will be left out.
  </Warning>
{/if}
<p class="muted">
  Every edit made since the backup is taken back. The present library is kept as a backup first, and
  your picture files are not touched.
</p>
