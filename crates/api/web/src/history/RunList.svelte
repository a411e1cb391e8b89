<!-- @component Every run, newest first and by day, with the times at which a host was out of contact. -->
<script lang="ts">
  import Eraser from '@lucide/svelte/icons/eraser';
  import History from '@lucide/svelte/icons/history';
  import ListFilter from '@lucide/svelte/icons/list-filter';
  import SearchX from '@lucide/svelte/icons/search-x';
  import Server from '@lucide/svelte/icons/server';
  import { api, body } from '../api/client';
  import type { FeedState, FetchPage } from '../gallery/feed';
  import { Navigation } from '../images/navigation.svelte';
  import { parseView } from '../images/view';
  import KeyHelp from '../shell/KeyHelp.svelte';
  import PageHeader from '../shell/PageHeader.svelte';
  import { router } from '../shell/router.svelte';
  import FilterField from '../ui/FilterField.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import { runKey } from '../ui/keys';
  import Notice from '../ui/Notice.svelte';
  import Popover from '../ui/Popover.svelte';
  import Rows from '../ui/Rows.svelte';
  import ImageViewer from '../viewer/ImageViewer.svelte';
  import { erasureOf, historyHash, matching, type HistoryView } from './address';
  import { dayOf, entriesOf, type Entry } from './entries';
  import EraseDialog from './EraseDialog.svelte';
  import Filters from './Filters.svelte';
  import GapRow from './GapRow.svelte';
  import { watchHosts } from './hosts';
  import HostsDialog from './HostsDialog.svelte';
  import RunRow from './RunRow.svelte';
  import type { Erasure } from './runs';
  import Summary from './Summary.svelte';

  const { view, onopen }: { view: HistoryView; onopen: (run: number) => void } = $props();

  let rows: Rows<Entry>;
  let list = $state.raw<FeedState<Entry>>();
  let erasing = $state.raw<Erasure>();
  let hostsOpen = $state(false);
  let width = $state(0);

  const { hosts, reload } = watchHosts();
  const known = $derived(hosts.value ?? []);
  const isFollowing = $derived(known.some(({ state }) => state !== 'off'));
  // As text, so that opening a picture leaves the list as it is.
  const filters = $derived(JSON.stringify(matching(view)));
  const fetch: FetchPage<Entry> = $derived.by(() => {
    const query: ReturnType<typeof matching> = JSON.parse(filters);
    return async (page, signal) => {
      const params = { query: { ...query, ...page } };
      const answer = await body(api.GET('/api/v1/runs', { params, signal }));
      return { ...answer, items: entriesOf(answer) };
    };
  });

  const runs = $derived(list?.items.flatMap(({ run }) => run ?? []) ?? []);
  const firstOfDay = $derived.by(() => {
    const days = runs.map(({ at }) => new Date(at).toDateString());
    return new Set(runs.filter((_, index) => days[index] !== days[index - 1]).map(({ id }) => id));
  });
  /** A cached run repeats the pictures of an earlier one. */
  const pictures = $derived.by(() => {
    const byId = new Map(runs.flatMap(({ images }) => images.map((image) => [image.id, image])));
    return { items: [...byId.values()], total: byId.size, edition: list?.edition ?? 0 };
  });
  const navigation = new Navigation(
    () => ({ ...parseView(''), image: view.image }),
    ({ image }) => historyHash({ ...view, image }),
  );

  const onchange = (change: HistoryView) => router.push(historyHash({ ...view, ...change }));

  /** A search is one history entry, however it is typed. */
  function onsearch(q: string) {
    if (view.q && q) router.replace(historyHash({ ...view, q }), {});
    else onchange({ q });
  }

  function onkey(event: KeyboardEvent, { run }: Entry) {
    const erase = run && (() => (erasing = { ids: [run.id] }));
    runKey(event, { Delete: erase, Backspace: erase });
  }
</script>

<PageHeader>
  <FilterField label="Search runs" value={view.q ?? ''} {onsearch} onleave={() => rows.focus()} />
  <Popover icon={ListFilter} label="Filters" width={260}>
    <Filters {view} hosts={known} {onchange} />
  </Popover>
  <IconButton icon={Server} label="Hosts" onclick={() => (hostsOpen = true)} />
  <IconButton
    icon={Eraser}
    label="Erase these runs"
    disabled={!list?.total}
    onclick={() => (erasing = erasureOf(view))}
  />
  <KeyHelp places={['Runs', 'Viewer']} />
</PageHeader>

<div class="list" bind:clientWidth={width}>
  <Summary
    {view}
    hosts={known}
    total={list?.opened ? list.total : undefined}
    {onchange}
    onhosts={() => (hostsOpen = true)}
  />
  <Rows
    bind:this={rows}
    label="Runs"
    {fetch}
    height={84}
    onchange={(state) => (list = state)}
    {onkey}
  >
    {#snippet row({ run, gap }, tabindex)}
      {#if run}
        <RunRow
          {run}
          {tabindex}
          day={dayOf(run.at)}
          opensDay={firstOfDay.has(run.id)}
          withHost={known.length > 1}
          pictures={width > 860 ? 4 : width > 560 ? 2 : 1}
          onopen={() => onopen(run.id)}
          onview={(image) => navigation.openImage(image)}
        />
      {:else if gap}
        <GapRow {gap} {tabindex} />
      {/if}
    {/snippet}
    {#snippet empty()}
      {#if filters !== '{}'}
        <Notice icon={SearchX} title="No run matches" text="Try fewer words or filters.">
          <a class="button" href={historyHash({})}>Show all runs</a>
        </Notice>
      {:else if isFollowing}
        <Notice
          icon={History}
          title="No runs yet"
          text="Queue a job in ComfyUI, and it appears here with its prompts and pictures."
        />
      {:else}
        <Notice
          icon={History}
          title="Remember every run"
          text="Give Promptarium ComfyUI’s address, or install its node pack, which does that for you. Every job is then listed here, failed and cached ones too."
        >
          <button class="button primary" onclick={() => (hostsOpen = true)}>Follow ComfyUI</button>
        </Notice>
      {/if}
    {/snippet}
  </Rows>
</div>

{#if view.image !== undefined && list?.opened}
  <ImageViewer
    id={view.image}
    list={pictures}
    onstep={({ id }) => navigation.stepTo(id)}
    onclose={() => navigation.closeImage()}
  />
{/if}
{#if erasing}<EraseDialog which={erasing} onclose={() => (erasing = undefined)} />{/if}
{#if hostsOpen}
  <HostsDialog hosts={known} onchange={reload} onclose={() => (hostsOpen = false)} />
{/if}

<style>
  .list {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
</style>
