<!-- @component The images that the view asks for, kept up to date, and the viewer over them. -->
<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import { onDestroy, tick } from 'svelte';
  import { api, body, type ImageItem } from '../api/client';
  import { live } from '../api/live.svelte';
  import { paced } from '../api/pace';
  import { watch } from '../api/watch.svelte';
  import { Feed } from '../gallery/feed';
  import Gallery from '../gallery/Gallery.svelte';
  import { dependsOnMarks } from '../marks/edit';
  import { runUndoKey } from '../marks/keys';
  import { known } from '../marks/known.svelte';
  import { marks } from '../marks/marks.svelte';
  import { frame } from '../shell/frame.svelte';
  import { router } from '../shell/router.svelte';
  import Failure from '../ui/Failure.svelte';
  import { formatNumber } from '../ui/format';
  import { runPageKey } from '../ui/keys';
  import Loading from '../ui/Loading.svelte';
  import ImageViewer from '../viewer/ImageViewer.svelte';
  import { navigation } from './navigation.svelte';
  import NoImages from './NoImages.svelte';
  import Scope from './Scope.svelte';

  const REFRESH_REST_MS = 400;

  const feed: Feed<ImageItem> = new Feed((state) => (list = state));
  let list = $state.raw(feed.state);
  let gallery = $state<Gallery>();
  let lastViewed: number | undefined;
  let editsBefore = $state(marks.edits);
  let changedAt = 0;

  const view = $derived(navigation.view);
  const query = $derived({
    q: view.q.trim() || undefined,
    sort: view.sort,
    source: view.source,
    folder: view.folder || undefined,
  });
  const viewing = $derived(view.image !== undefined);
  /** An edit made here may have taken an image out of the results. It stays until asked. */
  const culling = $derived(marks.edits > editsBefore && dependsOnMarks(view.q));

  /** New files may move the list only while it is at its top and nothing covers it. */
  const movable = () => {
    if (viewing) return undefined;
    if (!gallery) return 0;
    return culling ? undefined : gallery.shownAtTop();
  };
  const refresh = paced(REFRESH_REST_MS, () =>
    feed.refresh(movable).then(() => void followMarks()),
  );

  /** A list that holds still keeps its order, but the cards in sight get their latest marks. */
  const followMarks = paced(REFRESH_REST_MS, async () => {
    if (!list.stale || !gallery) return;
    const outdated = (index: number) => known.isOlder(list.items[index]?.id ?? 0, changedAt);
    const lost = await feed.revisit(gallery.shown().filter(outdated));
    if (!dependsOnMarks(view.q)) return;
    // One that cannot be read keeps the marks that it had.
    for (const { id } of lost) await known.readImage(id).catch(() => {});
  });
  const retry = () => (list.opening ? load() : refresh());

  function load() {
    const asked = query;
    editsBefore = marks.edits;
    feed.open(
      (page, signal) =>
        known.readPage(
          body(api.GET('/api/v1/images', { params: { query: { ...asked, ...page } }, signal })),
        ),
      router.anchor,
    );
  }

  watch(() => JSON.stringify(query), load);
  watch(
    () => live.changes,
    () => {
      changedAt = known.now();
      if (list.error) retry();
      else refresh();
    },
  );
  watch(
    () => list.stale && movable() !== undefined,
    (due) => due && refresh(),
  );
  watch(
    () => viewing,
    (now) => !now && list.opened > 0 && !list.opening && tick().then(returnFromViewer),
  );
  onDestroy(() => feed.close());

  /** A closing dialog gives the focus back to the card that opened it, not the one last seen. */
  function returnFromViewer() {
    const index = list.items.findIndex(({ id }) => id === lastViewed);
    lastViewed = undefined;
    gallery?.focus(index < 0 ? undefined : index);
  }

  function catchUp() {
    editsBefore = marks.edits;
    gallery?.toTop();
  }

  function onkeydown(event: KeyboardEvent) {
    if (document.querySelector(':modal')) return;
    runUndoKey(event);
    if (!(event.target instanceof HTMLSelectElement)) runPageKey(event, { z: () => marks.undo() });
  }

  export function focus() {
    gallery?.focus();
  }
</script>

<svelte:window {onkeydown} />

<div class="results" style:--inset={frame.narrow ? '6px' : '12px'}>
  <Scope total={list.opened > 0 && !(list.opening && list.error) ? list.total : undefined}>
    {#if culling && list.stale}<button
        class="link update"
        title="Images that no longer match stay until you update"
        onclick={catchUp}
      >
        Update
      </button>{/if}
  </Scope>

  {#if list.opening && list.error}
    <Failure what="The images" error={list.error} {retry} />
  {:else if list.opened === 0}
    <Loading />
  {:else if list.items.length === 0}
    <NoImages />
  {:else}
    <Gallery
      bind:this={gallery}
      {list}
      layout={view.layout}
      cardSize={navigation.cardSize.value}
      start={() => router.anchor}
      href={({ id }) => navigation.hash({ image: id })}
      onopen={({ id }) => navigation.openImage(id)}
      onmove={(anchor) => {
        if (!list.opening) router.anchor = anchor;
        followMarks();
      }}
      onneed={(count) => feed.reach(count)}
    >
      {#snippet footer()}
        {#if list.more && list.error}
          <Failure what="More images" error={list.error} {retry} />
        {:else if list.more}
          <Loading />
        {/if}
      {/snippet}
    </Gallery>
    {#if list.unseen > 0 && !list.opening}
      <button class="button primary arrivals" onclick={catchUp}>
        <ArrowUp />
        {formatNumber(list.unseen)} new
      </button>
    {/if}
  {/if}
</div>

{#if view.image !== undefined && !list.opening}
  {#key list.edition}
    <ImageViewer
      id={view.image}
      {list}
      onstep={({ id }, index) => {
        navigation.stepTo(id);
        lastViewed = id;
        gallery?.reveal(index);
      }}
      onneed={(count) => feed.reach(count)}
      onclose={() => navigation.closeImage()}
    />
  {/key}
{/if}

<style>
  .results {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }

  .update {
    flex: none;
    height: var(--control);
    margin-right: 8px;
    font-size: 12px;
  }

  .arrivals {
    position: absolute;
    top: 52px;
    left: 50%;
    border-radius: 20px;
    box-shadow: var(--shadow);
    translate: -50%;
  }
</style>
