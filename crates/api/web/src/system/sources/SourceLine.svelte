<script lang="ts">
  import type { Source } from '../../api/client';
  import { imagesHash } from '../../images/view';
  import SourceMenu from '../../sources/SourceMenu.svelte';
  import { formatCount, formatNumber } from '../../ui/format';
  import Line from '../Line.svelte';

  const { source }: { source: Source } = $props();

  const WATCHING = {
    watching: 'Changes are seen as they happen',
    polling: 'Looked at for changes at intervals',
    off: 'Not watched: changes are found by a scan',
  };
</script>

<Line name={source.name}>
  {#snippet remark()}
    <code>{source.path}</code>
    <p>
      {source.online
        ? WATCHING[source.watch]
        : 'Reconnect its drive, or relocate it if it has moved'}
    </p>
  {/snippet}
  <span class={['tag', { doubt: !source.online }]}>{source.online ? 'Online' : 'Offline'}</span>
  <a class="link" href={imagesHash({ source: source.id })}>{formatCount(source.images, 'image')}</a>
  {#if source.missing > 0}
    <a class="link" href={imagesHash({ source: source.id, q: 'is:missing' })}>
      {formatNumber(source.missing)} missing
    </a>
  {/if}
  <SourceMenu {source} />
</Line>
