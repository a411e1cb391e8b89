<!-- @component An endless list of images, of which only those near the viewport are in the DOM. -->
<script lang="ts">
  import { tick, untrack, type Snippet } from 'svelte';
  import type { ImageItem } from '../api/client';
  import { watch } from '../api/watch.svelte';
  import { runMarkKey } from '../marks/keys';
  import { opensElsewhere, runKey } from '../ui/keys';
  import Card from './Card.svelte';
  import type { FeedState } from './feed';
  import { Geometry, type Anchor, type Direction, type Layout } from './geometry';
  import Row from './Row.svelte';
  import { scrollWindow } from './scroll-window';

  interface Props {
    list: FeedState<ImageItem>;
    layout: Layout;
    cardSize: number;
    /** Where a list that has just been opened starts. */
    start: () => Anchor | undefined;
    href: (item: ImageItem) => string;
    onopen: (item: ImageItem) => void;
    onmove: (anchor: Anchor | undefined) => void;
    onneed: (count: number) => void;
    footer: Snippet;
  }

  const { list, layout, cardSize, start, href, onopen, onmove, onneed, footer }: Props = $props();

  let scroller: HTMLElement;
  let width = $state(0);
  let viewport = $state(0);
  /** The scroll position within the whole list; the element itself starts at `origin`. */
  let top = $state(0);
  let origin = $state(0);
  let canvasHeight = $state(0);
  let focusedId = $state<number>();
  let anchor: Anchor | undefined;
  let opened = 0;

  /** What is drawn. It is set in one step with the scroll position, so the two always agree. */
  let placed = $state.raw<{ geometry: Geometry; items: readonly ImageItem[]; key: string }>();

  const focused = $derived(placed?.items.findIndex(({ id }) => id === focusedId) ?? -1);
  const near = $derived(placed?.geometry.between(top - viewport / 2, top + viewport * 1.5) ?? []);
  const inView = $derived(placed?.geometry.between(top, top + viewport) ?? []);
  const tabStop = $derived(inView.includes(focused) ? focused : inView[0]);

  // The focused card stays mounted when it scrolls away, or the keyboard would lose its place.
  const cells = $derived.by(() => {
    const indexes = focused < 0 || near.includes(focused) ? near : [...near, focused];
    return indexes
      .toSorted((a, b) => a - b)
      .flatMap((index) => {
        const item = placed?.items[index];
        return placed && item ? [{ index, item, box: placed.geometry.box(index) }] : [];
      });
  });

  $effect(() => {
    const key = [layout, width, cardSize, list.edition].join();
    const { items } = list;
    if (width > 0) untrack(() => arrange(key, items));
  });

  // Loading starts three screens ahead, so that the end is seldom seen.
  watch(
    () => placed && list.more && top + viewport * 4 > placed.geometry.height && list.items,
    (items) => items && onneed(items.length + 1),
  );

  function arrange(key: string, items: readonly ImageItem[]) {
    const kept = placed?.key === key ? placed.geometry : undefined;
    const geometry = kept ?? new Geometry(layout, width, cardSize);
    geometry.extend(items);
    placed = { geometry, items, key };
    if (opened !== list.opened) [opened, anchor] = [list.opened, start()];
    if (kept) track(origin + scroller.scrollTop);
    else moveTo(geometry.topOf(anchor));
  }

  /** Takes note of a scroll position, and moves the window along the list if that is due. */
  function track(position: number) {
    const moved = scrollWindow(origin, position, placed?.geometry.height ?? 0);
    canvasHeight = moved.height;
    top = position;
    if (moved.origin === origin) return;
    origin = moved.origin;
    scroller.scrollTop = position - origin;
  }

  async function moveTo(position: number) {
    track(position);
    await tick();
    scroller.scrollTop = position - origin;
    top = origin + scroller.scrollTop;
    if (top < 1) anchor = undefined;
  }

  function onscroll() {
    // Our own moves keep their anchor, so that resizing to and fro does not drift.
    if (Math.abs(origin + scroller.scrollTop - top) < 1) return;
    track(origin + scroller.scrollTop);
    remember();
  }

  function remember() {
    anchor = placed?.geometry.anchorAt(top);
    onmove(anchor);
  }

  /** How many items are on or near the screen, if the list is at its top. */
  export function shownAtTop(): number | undefined {
    return top < 1 ? near.length : undefined;
  }

  /** The indexes of the items that are on or near the screen. */
  export function shown(): number[] {
    return near;
  }

  export async function toTop() {
    await moveTo(0);
    remember();
  }

  /** Scrolls as little as is needed to show an item, and makes it the keyboard's place. */
  export async function reveal(index: number) {
    const item = placed?.items[index];
    if (!placed || !item) return;
    const { y, height } = placed.geometry.box(index);
    focusedId = item.id;
    await moveTo(Math.min(y, Math.max(top, y + height + 8 - viewport)));
    remember();
  }

  /** Puts the keyboard on an item: by default the last one it was on, if that is in view. */
  export async function focus(index = tabStop ?? 0) {
    await reveal(index);
    scroller.querySelector<HTMLElement>(`[data-index="${index}"]`)?.focus({ preventScroll: true });
  }

  function onkeydown(event: KeyboardEvent, item: ImageItem) {
    runMarkKey(event, item);
    if (!placed || focused < 0) return;
    const { geometry } = placed;
    const step = (direction: Direction) => () => focus(geometry.neighbour(focused, direction));
    const page = (direction: Direction) => () => {
      let index = focused;
      const rows = Math.max(1, Math.floor(viewport / geometry.box(focused).height));
      for (let row = 0; row < rows; row++) index = geometry.neighbour(index, direction);
      focus(index);
    };
    runKey(event, {
      ArrowLeft: step('left'),
      ArrowRight: step('right'),
      ArrowUp: step('up'),
      ArrowDown: step('down'),
      PageUp: page('up'),
      PageDown: page('down'),
      Home: () => focus(0),
      End: () => focus(geometry.count - 1),
    });
  }

  function open(event: MouseEvent, item: ImageItem) {
    if (opensElsewhere(event)) return;
    event.preventDefault();
    onopen(item);
  }
</script>

<div
  class="scroller"
  tabindex="-1"
  data-testid="gallery"
  bind:this={scroller}
  bind:clientHeight={viewport}
  {onscroll}
>
  <ul
    aria-label="Images"
    aria-busy={list.opening}
    bind:clientWidth={width}
    style:height="{canvasHeight}px"
  >
    {#each cells as { index, item, box } (item.id)}
      <li
        aria-posinset={index + 1}
        aria-setsize={list.total}
        style:translate="{box.x}px {box.y - origin}px"
        style:width="{box.width}px"
        style:height="{box.height}px"
      >
        <a
          href={href(item)}
          data-index={index}
          tabindex={index === tabStop ? 0 : -1}
          draggable="false"
          onfocus={() => (focusedId = item.id)}
          onclick={(event) => open(event, item)}
          onkeydown={(event) => onkeydown(event, item)}
        >
          {#if layout === 'list'}<Row {item} />{:else}<Card {item} />{/if}
        </a>
      </li>
    {/each}
  </ul>
  {@render footer()}
</div>

<style>
  .scroller {
    flex: 1;
    min-height: 0;
    padding: 0 2px 8px var(--inset);
    overflow: hidden scroll;
    overflow-anchor: none;
    outline: 0;
  }

  @media (pointer: coarse) {
    .scroller {
      padding-right: var(--inset);
    }
  }

  ul {
    position: relative;
    contain: strict;
    transition: opacity 0.15s;
  }

  /* Only a search that is slow enough to notice dims the old results. */
  ul[aria-busy='true'] {
    opacity: 0.5;
    transition-delay: 0.3s;
  }

  li {
    position: absolute;
    container-type: size;
  }

  a {
    position: absolute;
    inset: 0;
    overflow: hidden;
    border-radius: var(--radius);
    outline: 0;
  }

  a:focus-visible::after {
    content: '';
    position: absolute;
    inset: 0;
    border: 3px solid var(--accent);
    border-radius: inherit;
    box-shadow: inset 0 0 0 2px var(--canvas);
  }
</style>
