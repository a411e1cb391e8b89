<script lang="ts" module>
  import type { Anchor } from '../gallery/geometry';

  /** The list as it was when a run was opened from it. */
  let left: { hash: string; anchor?: Anchor } = { hash: '#/history' };
</script>

<script lang="ts">
  import { router } from '../shell/router.svelte';
  import { historyHash, parseHistory } from './address';
  import RunList from './RunList.svelte';
  import RunPage from './RunPage.svelte';

  const view = $derived(parseHistory(router.query));

  function onopen(run: number) {
    left = { hash: historyHash(view), anchor: router.anchor };
    router.push(historyHash({ run }));
  }
</script>

{#if view.run}
  {#key view.run}
    <RunPage id={view.run} onback={() => router.push(left.hash, { anchor: left.anchor })} />
  {/key}
{:else}
  <RunList {view} {onopen} />
{/if}
