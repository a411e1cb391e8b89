<!-- @component A collection in the sidebar: it opens as a search, and takes dropped images. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash from '@lucide/svelte/icons/trash-2';
  import { navigation } from '../images/navigation.svelte';
  import { editMany } from '../marks/bulk';
  import { NAMES } from '../marks/names';
  import { draggedImages } from '../selection/drag';
  import { frame } from '../shell/frame.svelte';
  import type { Name } from '../tags/vocabulary';
  import { formatNumber } from '../ui/format';
  import { opensElsewhere } from '../ui/keys';
  import Menu from '../ui/Menu.svelte';

  interface Props {
    item: Name;
    query: string;
    current: boolean;
    onrename: () => void;
    ondelete: () => void;
  }

  const { item, query, current, onrename, ondelete }: Props = $props();

  let over = $state(false);

  function onclick(event: MouseEvent) {
    if (opensElsewhere(event)) return;
    event.preventDefault();
    frame.drawerOpen = false;
    navigation.search(query);
  }

  function ondragover(event: DragEvent) {
    over = draggedImages(event) !== undefined;
    if (over) event.preventDefault();
  }

  function ondrop(event: DragEvent) {
    const images = draggedImages(event);
    over = false;
    event.preventDefault();
    if (images) editMany(images, { add_collections: [item.name] });
  }
</script>

<li class={{ current, over }} {ondragover} {ondrop} ondragleave={() => (over = false)}>
  <a
    href={navigation.hash({ q: query, source: undefined, folder: '', image: undefined })}
    aria-current={current}
    title={item.name}
    {onclick}
  >
    <NAMES.collection.icon />
    <span class="truncate"><bdi>{item.name}</bdi></span>
    <span class="count">{formatNumber(item.images)}</span>
  </a>
  <Menu
    label="Actions for {item.name}"
    items={[
      { label: 'Rename…', icon: Pencil, run: onrename },
      { label: 'Delete…', icon: Trash, run: ondelete },
    ]}
  />
</li>

<style>
  li,
  a {
    display: flex;
    align-items: center;
    gap: 8px;
    border-radius: var(--radius);
  }

  li {
    padding-right: 8px;
  }

  li:hover {
    background: var(--hover);
  }

  li.current,
  li.over {
    background: color-mix(in srgb, var(--accent) 18%, transparent);
  }

  .over {
    box-shadow: inset 0 0 0 2px var(--accent);
  }

  a {
    flex: 1;
    min-width: 0;
    height: calc(var(--control) - 2px);
    padding-left: 8px;

    :global(svg) {
      width: 14px;
      color: var(--muted);
    }
  }

  .truncate {
    flex: 1;
  }
</style>
