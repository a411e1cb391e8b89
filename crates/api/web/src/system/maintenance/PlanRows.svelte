<!-- @component The rows of a plan, a page at a time. Without `leftOut`, they are the protected ones. -->
<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { onMount } from 'svelte';
  import type { SvelteSet } from 'svelte/reactivity';
  import { api, body } from '../../api/client';
  import { Resource } from '../../api/resource.svelte';
  import { formatNumber } from '../../ui/format';
  import IconButton from '../../ui/IconButton.svelte';
  import Loading from '../../ui/Loading.svelte';
  import Warning from '../Warning.svelte';
  import type { Row } from './clean-ups';

  const PAGE = 50;

  interface Props {
    token: string;
    leftOut?: SvelteSet<number>;
    disabled?: boolean;
  }

  interface Page {
    items: Row[];
    total: number;
    next_cursor: string | null;
    /** The cursors that led here. */
    trail: string[];
  }

  const { token, leftOut, disabled = false }: Props = $props();
  const resource = new Resource<Page>();
  const page = $derived(resource.value);

  onMount(() => {
    show([]);
    return () => resource.clear();
  });

  function show(trail: string[]) {
    const query = { protected: !leftOut, limit: PAGE, cursor: trail.at(-1) };
    const params = { path: { token }, query };
    resource.load(async (signal) => ({
      ...(await body(api.GET('/api/v1/maintenance/plans/{token}/rows', { params, signal }))),
      trail,
    }));
  }
</script>

{#if resource.error}<Warning>{resource.error}</Warning>{/if}
{#if page}
  {const { items, total, next_cursor, trail } = $derived(page)}
  {#key trail}
    <ul aria-label={leftOut ? 'Planned' : 'Protected'}>
      {#each items as { id, label, detail, cautions, protections } (id)}
        <li>
          <label>
            {#if leftOut}
              <input
                type="checkbox"
                {disabled}
                bind:checked={
                  () => !leftOut.has(id), (on) => (on ? leftOut.delete(id) : leftOut.add(id))
                }
              />
            {/if}
            <span>
              <span>{label}</span>
              <span class="muted">{detail}</span>
              <small class="muted">{(leftOut ? cautions : protections).join(' · ')}</small>
            </span>
          </label>
        </li>
      {/each}
    </ul>
  {/key}
  {#if total > PAGE}
    {const before = $derived(trail.length * PAGE)}
    <nav aria-label="Pages">
      <span class="muted">
        {formatNumber(before + 1)}–{formatNumber(before + items.length)} of {formatNumber(total)}
      </span>
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={before === 0}
        onclick={() => show(trail.slice(0, -1))}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={!next_cursor}
        onclick={() => next_cursor && show([...trail, next_cursor])}
      />
    </nav>
  {/if}
{:else if !resource.error}
  <Loading />
{/if}

<style>
  ul {
    max-height: 34dvh;
    margin: 0 0 8px;
    padding: 0;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    list-style: none;
  }

  li + li {
    border-top: 1px solid var(--line);
  }

  label {
    display: flex;
    align-items: baseline;
    gap: 8px;
    padding: 6px 10px;

    > span {
      display: grid;
      min-width: 0;
      white-space: pre-wrap;
    }
  }

  nav {
    display: flex;
    align-items: center;
    justify-content: flex-end;
    gap: 4px;
    margin-bottom: 6px;
  }
</style>
