<!-- @component The sidebar's section for collections. -->
<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { api, body } from '../api/client';
  import { live } from '../api/live.svelte';
  import { paced } from '../api/pace';
  import { Resource } from '../api/resource.svelte';
  import { watch } from '../api/watch.svelte';
  import { navigation } from '../images/navigation.svelte';
  import { fieldQuery } from '../images/view';
  import SideSection from '../shell/SideSection.svelte';
  import PlanDialog from '../tags/PlanDialog.svelte';
  import RenameDialog from '../tags/RenameDialog.svelte';
  import type { Name } from '../tags/vocabulary';
  import { formatNumber } from '../ui/format';
  import CollectionRow from './CollectionRow.svelte';
  import NewCollection from './NewCollection.svelte';

  const RELOAD_REST_MS = 600;
  const LISTED = 1000;

  const listing = new Resource<{ items: Name[]; total: number }>();
  const items = $derived(listing.value?.items ?? []);
  const unlisted = $derived((listing.value?.total ?? 0) - items.length);
  const queryOf = ({ name }: Name) => fieldQuery('collection', name);
  const open = $derived(items.find((item) => queryOf(item) === navigation.view.q.trim()));

  let creating = $state(false);
  let renaming = $state.raw<Name>();
  let planning = $state.raw<{ item: Name; into?: string }>();

  /** The search for the open collection follows its renaming, and ends with it. */
  const reload = paced(RELOAD_REST_MS, async () => {
    const [before, { q }] = [open, navigation.view];
    const params = { query: { sort: 'name', limit: LISTED } } as const;
    await listing.load((signal) => body(api.GET('/api/v1/collections', { params, signal })));
    if (!before || open || navigation.view.q !== q) return;
    const after = items.find(({ id }) => id === before.id);
    navigation.refine({ q: after ? queryOf(after) : '' });
  });
  watch(() => live.changes, reload);

  function planMerge(item: Name, into: string) {
    [planning, renaming] = [{ item, into }, undefined];
  }
</script>

<SideSection
  title="Collections"
  icon={Plus}
  label="New collection"
  onclick={() => (creating = true)}
>
  {#if items.length > 0}
    <ul>
      {#each items as item (item.id)}
        <CollectionRow
          {item}
          query={queryOf(item)}
          current={item === open}
          onrename={() => (renaming = item)}
          ondelete={() => (planning = { item })}
        />
      {/each}
      {#if unlisted > 0}<li class="muted note">{formatNumber(unlisted)} more, by search</li>{/if}
    </ul>
  {:else if listing.error}
    <p class="muted note">{listing.error}</p>
  {/if}
</SideSection>

{#if creating}<NewCollection onclose={() => (creating = false)} />{/if}
{#if renaming}
  <RenameDialog
    kind="collection"
    item={renaming}
    onmerge={(into) => renaming && planMerge(renaming, into)}
    onclose={() => (renaming = undefined)}
  />
{/if}
{#if planning}
  <PlanDialog kind="collection" {...planning} onclose={() => (planning = undefined)} />
{/if}

<style>
  ul {
    padding: 0 8px 6px;
    overflow: hidden auto;
  }

  .note {
    padding: 2px 8px 6px;
  }
</style>
