<script lang="ts">
  import { imagesHash } from '../../images/view';
  import { formatBytes, formatCount, formatNumber } from '../../ui/format';
  import type { Stats } from './stats';

  const { counts }: Stats = $props();

  const search = (q: string) => imagesHash({ q });
  const clips = $derived(counts.videos + counts.audio);
  const tiles: [name: string, count: number, href: string, remark?: string][] = $derived([
    [
      'Images',
      counts.images,
      search(''),
      formatBytes(counts.bytes) + (clips ? `, ${formatCount(clips, 'clip')}` : ''),
    ],
    ['Prompts', counts.prompts, '#/library', formatCount(counts.variants, 'variant')],
    ['Runs', counts.runs, '#/history'],
    ['Tags', counts.tags, '#/tags'],
    ['Favourites', counts.favorites, search('is:favorite'), `${formatNumber(counts.rated)} rated`],
    ['Needs review', counts.awaiting_review, '#/review'],
    ['Missing', counts.missing, search('is:missing')],
    ['In the trash', counts.trashed, '#/trash', formatBytes(counts.trash_bytes)],
  ]);
</script>

<section aria-label="Totals">
  <div>
    {#each tiles as [name, count, href, remark] (name)}
      <a {href}>
        <span class="muted">{name}</span>
        <strong>{formatNumber(count)}</strong>
        {#if count > 0}<small class="muted">{remark}</small>{/if}
      </a>
    {/each}
  </div>
</section>

<style>
  section {
    container-type: inline-size;
  }

  div {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 8px;

    @container (width > 480px) {
      grid-template-columns: repeat(4, minmax(0, 1fr));
    }
  }

  a {
    display: grid;
    align-content: start;
    padding: 8px clamp(8px, 2vw, 16px);
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--panel);
  }

  a:hover {
    border-color: var(--muted);
  }

  strong {
    font-size: clamp(15px, 4vw, 20px);
    font-weight: 600;
    line-height: 1.3;
  }

  small {
    font-size: 12px;
  }
</style>
