<!-- @component The sidebar's section for saved views. -->
<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import Bookmark from '@lucide/svelte/icons/bookmark';
  import BookmarkPlus from '@lucide/svelte/icons/bookmark-plus';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Save from '@lucide/svelte/icons/save';
  import Trash from '@lucide/svelte/icons/trash-2';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import { tick } from 'svelte';
  import { live } from '../api/live.svelte';
  import { watch } from '../api/watch.svelte';
  import { frame } from '../shell/frame.svelte';
  import { router } from '../shell/router.svelte';
  import SideSection from '../shell/SideSection.svelte';
  import { opensElsewhere, runKey } from '../ui/keys';
  import Menu from '../ui/Menu.svelte';
  import { toast } from '../ui/toast.svelte';
  import { hashOf, type SavedView } from './address';
  import ViewName from './ViewName.svelte';
  import { views } from './views.svelte';

  let list: HTMLElement;
  let naming = $state.raw<SavedView | 'new'>();
  let dragged = $state.raw<SavedView>();
  let over = $state<number>();

  const here = $derived(views.present && hashOf(views.present));

  watch(() => live.changes, views.reload);

  /** A row that moves or goes loses the focus, which then belongs at `position`. */
  function thenFocus(position: number, action: Promise<void>) {
    const links = () => list.querySelectorAll('a');
    const focus = () => links()[Math.min(position, links().length - 1)]?.focus();
    toast.reportFailure(action.then(tick).then(focus));
  }

  function move(view: SavedView, position: number) {
    if (position < 0 || position >= views.list.length || position === view.position) return;
    thenFocus(position, views.change(view, { position }));
  }

  const remove = (view: SavedView) => thenFocus(view.position, views.remove(view));

  const actions = (view: SavedView) => [
    {
      label: 'Update to this',
      icon: Save,
      disabled: !here || here === hashOf(view.state),
      run: () => toast.reportFailure(views.update(view)),
    },
    { label: 'Rename…', icon: Pencil, run: () => (naming = view) },
    {
      label: 'Move up',
      icon: ArrowUp,
      disabled: view.position === 0,
      run: () => move(view, view.position - 1),
    },
    {
      label: 'Move down',
      icon: ArrowDown,
      disabled: view.position === views.list.length - 1,
      run: () => move(view, view.position + 1),
    },
    { label: 'Delete', icon: Trash, run: () => remove(view) },
  ];

  function onkeydown(event: KeyboardEvent, view: SavedView) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) {
      event.preventDefault();
      if (event.altKey) move(view, view.position + step);
      else list.querySelectorAll('a')[view.position + step]?.focus();
    }
    runKey(event, { F2: () => (naming = view), Delete: () => remove(view) });
    if (event.defaultPrevented) event.stopPropagation();
  }

  function open(event: MouseEvent, view: SavedView) {
    if (opensElsewhere(event)) return;
    event.preventDefault();
    frame.drawerOpen = false;
    router.push(hashOf(view.state));
  }

  async function save(name: string) {
    if (typeof naming === 'object') await views.change(naming, { name });
    else if (views.present) await views.create(name, views.present);
  }
</script>

<SideSection
  title="Views"
  icon={BookmarkPlus}
  label="Save this view"
  disabled={!here}
  onclick={() => (naming = 'new')}
>
  {#if views.error}<p class="muted">{views.error}</p>{/if}
  <ul bind:this={list}>
    {#each views.list as view (view.id)}
      {const hash = $derived(hashOf(view.state))}
      {const side = $derived(dragged && Math.sign(view.position - dragged.position))}
      <li
        class={{ current: hash === here }}
        data-drop={over === view.id ? side : undefined}
        ondragover={(event) => {
          if (!dragged) return;
          event.preventDefault();
          over = view.id;
        }}
        ondrop={(event) => {
          event.preventDefault();
          if (dragged) move(dragged, view.position);
        }}
      >
        <a
          href={hash}
          title={view.source_gone ? 'Its folder has been removed from the library' : view.state.q}
          aria-current={hash === here || undefined}
          onclick={(event) => open(event, view)}
          onkeydown={(event) => onkeydown(event, view)}
          ondragstart={() => (dragged = view)}
          ondragend={() => (dragged = over = undefined)}
        >
          {#if view.source_gone}<TriangleAlert color="var(--caution)" />{:else}<Bookmark />{/if}
          <span class="truncate" dir="auto">{view.name}</span>
          {#if view.state.page === 'library'}<span class="count">prompts</span>{/if}
        </a>
        <Menu label="Actions for the view {view.name}" items={actions(view)} />
      </li>
    {/each}
  </ul>
</SideSection>

{#if naming}
  <ViewName
    title={naming === 'new' ? 'Save this view' : 'Rename the view'}
    name={naming === 'new' ? (views.present?.q ?? '').slice(0, 100) : naming.name}
    onsave={save}
    onclose={() => (naming = undefined)}
  />
{/if}

<style>
  p {
    padding: 0 16px 8px;
  }

  ul {
    padding: 0 8px;
    overflow: hidden auto;
  }

  li {
    display: flex;
    align-items: center;
    padding-right: 8px;
    border-radius: var(--radius);

    &:last-child {
      margin-bottom: 6px;
    }

    &:hover {
      background: var(--hover);
    }

    &.current {
      background: color-mix(in srgb, var(--accent) 18%, transparent);
    }

    &[data-drop='-1'] {
      box-shadow: inset 0 2px var(--accent);
    }

    &[data-drop='1'] {
      box-shadow: inset 0 -2px var(--accent);
    }
  }

  a {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 8px;
    min-width: 0;
    height: calc(var(--control) - 2px);
    padding: 0 8px;
    border-radius: var(--radius);

    > :global(svg) {
      width: 14px;
      color: var(--muted);
    }
  }
</style>
