<!-- @component The Library's prompts: found, filtered, sorted and selected. -->
<script lang="ts">
  import BookText from '@lucide/svelte/icons/book-text';
  import ListFilter from '@lucide/svelte/icons/list-filter';
  import Plus from '@lucide/svelte/icons/plus';
  import SearchX from '@lucide/svelte/icons/search-x';
  import { api, body } from '../api/client';
  import { watch } from '../api/watch.svelte';
  import type { FeedState, FetchPage } from '../gallery/feed';
  import { Picked } from '../selection/picked';
  import { frame } from '../shell/frame.svelte';
  import KeyHelp from '../shell/KeyHelp.svelte';
  import PageHeader from '../shell/PageHeader.svelte';
  import { router } from '../shell/router.svelte';
  import ImportButton from '../system/import/ImportButton.svelte';
  import FilterField from '../ui/FilterField.svelte';
  import { isChord, isCovered, runKey, runPageKey } from '../ui/keys';
  import Notice from '../ui/Notice.svelte';
  import Popover from '../ui/Popover.svelte';
  import Rows from '../ui/Rows.svelte';
  import Select from '../ui/Select.svelte';
  import Actions from './Actions.svelte';
  import { libraryHash, matching, parseList, SORTS, UNFILTERED } from './address';
  import type { ListView, PromptView } from './address';
  import Filters from './Filters.svelte';
  import NewDialog from './NewDialog.svelte';
  import PromptRow from './PromptRow.svelte';
  import type { PromptItem } from './prompts';
  import Summary from './Summary.svelte';

  const { onopen }: { onopen: (view: PromptView) => void } = $props();

  let rows: Rows<PromptItem>;
  let actions: Actions;
  let list = $state.raw<FeedState<PromptItem>>();
  let picked = $state.raw(Picked.NONE);
  let creating = $state(false);
  let width = $state(0);

  const view = $derived(parseList(router.query));
  const filtered = $derived(libraryHash({ ...view, sort: 'newest' }) !== libraryHash({}));
  const order = $derived(list?.items.map(({ id }) => id) ?? []);
  const fetch: FetchPage<PromptItem> = $derived.by(() => {
    const { tags, ...filters } = matching(view);
    const query = { ...filters, tag: tags, sort: view.sort };
    return (page, signal) =>
      body(api.GET('/api/v1/prompts', { params: { query: { ...query, ...page } }, signal }));
  });

  watch(
    () => JSON.stringify(matching(view)),
    () => (picked = Picked.NONE),
  );

  const onchange = (change: Partial<ListView>) => router.push(libraryHash({ ...view, ...change }));

  /** A search is one history entry, however it is typed. */
  function onsearch(q: string) {
    if (view.q && q) router.replace(libraryHash({ ...view, q }), {});
    else onchange({ q });
  }

  function open(event: MouseEvent, { id }: PromptItem) {
    // With nothing selected, Ctrl keeps its meaning for links.
    if (!picked.active && (event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const byPointer = event.detail > 0;
    if (event.shiftKey || (picked.active && byPointer)) picked = picked.click(id, event, order);
    else onopen({ prompt: id });
  }

  function onkey(event: KeyboardEvent, item: PromptItem) {
    const toggle = () => (picked = picked.toggle(item.id));
    runKey(event, {
      x: toggle,
      ' ': event.target instanceof HTMLAnchorElement ? toggle : undefined,
    });
    actions.runActionKey(event, item);
  }

  function onkeydown(event: KeyboardEvent) {
    if (isCovered()) return;
    if (isChord(event, 'a') && order.length > 0) {
      event.preventDefault();
      picked = Picked.ALL;
    }
    runPageKey(event, { n: () => (creating = true), Escape: () => (picked = Picked.NONE) });
  }
</script>

<svelte:window {onkeydown} />

{#snippet sort()}
  <Select label="Sort" options={SORTS} value={view.sort} onchoose={(sort) => onchange({ sort })} />
{/snippet}

<PageHeader>
  <FilterField label="Search prompts" value={view.q} {onsearch} onleave={() => rows.focus()} />
  <Popover icon={ListFilter} label="Filters" width={280}>
    {#if frame.narrow}<div class="sort">{@render sort()}</div>{/if}
    <Filters {view} {onchange} />
  </Popover>
  {#if !frame.narrow}{@render sort()}{/if}
  <ImportButton />
  <button
    class={['button primary', { square: frame.narrow }]}
    aria-label="New prompt"
    title="New prompt (N)"
    onclick={() => (creating = true)}
  >
    <Plus />
    {#if !frame.narrow}New prompt{/if}
  </button>
  <KeyHelp places={['Rows', 'Prompts', 'Selecting']} />
</PageHeader>

<div class="list" style:--inset={frame.narrow ? '6px' : '12px'} bind:clientWidth={width}>
  {#if !picked.active}
    <Summary {view} total={list?.opened ? list.total : undefined} {onchange} />
  {/if}
  <Actions bind:this={actions} {view} total={list?.total ?? 0} bind:picked />
  <Rows
    bind:this={rows}
    label="Prompts"
    {fetch}
    height={80}
    onchange={(state) => (list = state)}
    {onkey}
    onextend={(from, to) => (picked = picked.extendTo(to.id, order, from.id))}
  >
    {#snippet row(item, tabindex)}
      <PromptRow
        {item}
        {tabindex}
        selected={picked.has(item.id)}
        pictures={width > 860 ? 4 : width > 520 ? 2 : 1}
        onpick={(event) => (picked = picked.click(item.id, event, order))}
        onopen={(event) => open(event, item)}
      />
    {/snippet}
    {#snippet empty()}
      {#if filtered}
        <Notice icon={SearchX} title="No prompt matches" text="Try fewer words or filters.">
          <button class="button" onclick={() => onchange({ q: '', ...UNFILTERED })}>
            Show all prompts
          </button>
          {#if !view.archived}
            <button class="button" onclick={() => onchange({ archived: true })}>
              Look in the archive
            </button>
          {/if}
        </Notice>
      {:else}
        <Notice
          icon={BookText}
          title="No prompts yet"
          text="The prompts of your images appear here by themselves. You can also write your own."
        >
          <button class="button primary" onclick={() => (creating = true)}>Write a prompt</button>
        </Notice>
      {/if}
    {/snippet}
  </Rows>
</div>

{#if creating}<NewDialog onsaved={onopen} onclose={() => (creating = false)} />{/if}

<style>
  .list {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }

  .sort {
    margin-bottom: 12px;
  }

  .square {
    width: var(--control);
    padding: 0;
  }
</style>
