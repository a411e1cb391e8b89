<!-- @component What the present search's matches have in common; choosing a value narrows it. -->
<script lang="ts">
  import { onDestroy } from 'svelte';
  import { api, body } from '../api/client';
  import { live } from '../api/live.svelte';
  import { paced } from '../api/pace';
  import { Resource } from '../api/resource.svelte';
  import { watch } from '../api/watch.svelte';
  import { navigation } from '../images/navigation.svelte';
  import Failure from '../ui/Failure.svelte';
  import Loading from '../ui/Loading.svelte';
  import FacetList from './FacetList.svelte';
  import type { Facets } from './labels';

  const RELOAD_REST_MS = 1000;
  const found = new Resource<Facets & { asked: string }>();
  let panel: HTMLElement;
  let closed = false;

  const view = $derived(navigation.view);
  const query = $derived({ q: view.q, source: view.source, folder: view.folder || undefined });
  const asked = $derived(JSON.stringify(query));

  const load = () =>
    found.load(async (signal) => ({
      asked,
      ...(await body(api.GET('/api/v1/facets', { params: { query }, signal }))),
    }));
  const reload = paced(RELOAD_REST_MS, () => closed || load());

  watch(() => asked, load);
  watch(
    () => live.changes,
    () => (found.value || found.error) && reload(),
  );
  onDestroy(() => (closed = true));

  /** The chosen row is about to go, so the panel holds the focus. */
  function search(q: string) {
    if (found.value?.asked !== asked) return;
    panel.focus({ preventScroll: true });
    navigation.filter({ q: q.trim() });
  }
</script>

<div bind:this={panel} tabindex="-1" aria-busy={!found.error && found.value?.asked !== asked}>
  {#if found.error}
    <Failure what="The filters" error={found.error} retry={load} />
  {:else if found.value}
    {const { facets, applied, stem, total } = $derived(found.value)}
    {#each facets as counts (counts.facet)}
      <FacetList
        {counts}
        {total}
        applied={applied.filter(({ facet }) => facet === counts.facet)}
        onadd={(term) => search(`${stem} ${term}`)}
        onremove={search}
      />
    {/each}
    {#if total === 0}<p class="muted">No images to narrow down.</p>{/if}
  {:else}
    <Loading />
  {/if}
</div>

<style>
  div {
    display: grid;
    grid-template-columns: 100%;
    gap: 14px;
    outline: 0;
  }

  p {
    padding: 0 8px;
  }
</style>
