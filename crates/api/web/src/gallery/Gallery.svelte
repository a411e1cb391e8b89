<!-- @component An endless list of images, of which only those near the viewport are in the DOM. -->
<script lang="ts" generics="T extends Shape & { path: string }">
  import { tick, untrack, type Snippet } from 'svelte';
  import { watch } from '../api/watch.svelte';
  import type { Picked } from '../selection/picked';
  import Failure from '../ui/Failure.svelte';
  import { fileName } from '../ui/format';
  import { runKey } from '../ui/keys';
  import Loading from '../ui/Loading.svelte';
  import Cell from './Cell.svelte';
  import type { FeedState } from './feed';
  import { Geometry, type Anchor, type Direction, type Layout, type Shape } from './geometry';
  import { scrollWindow } from './scroll-window';

  interface Props {
    list: FeedState<T>;
    picked: Picked;
    layout: Layout;
    cardSize: number;
    /** Where a list that has just been opened starts. */
    start?: () => Anchor | undefined;
    href: (item: T) => string;
    onopen: (item: T) => void;
    onkey?: (event: KeyboardEvent, item: T) => void;
    ondrag?: (event: DragEvent, item: T) => void;
    onmove?: (anchor: Anchor | undefined) => void;
    onneed: (count: number) => void;
    card: Snippet<[item: T]>;
    /** Tries again after more could not be loaded. */
    retry: () => void;
  }

  let {
    list,
    picked = $bindable(),
    layout,
    cardSize,
    start,
    href,
    onopen,
    onkey,
    ondrag,
    onmove,
    onneed,
    card,
    retry,
  }: Props = $props();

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
  let placed = $state.raw<{ geometry: Geometry; items: readonly T[]; key: string }>();

  const focused = $derived(placed?.items.findIndex(({ id }) => id === focusedId) ?? -1);
  const near = $derived(placed?.geometry.between(top - viewport / 2, top + viewport * 1.5) ?? []);
  const inView = $derived(placed?.geometry.between(top, top + viewport) ?? []);
  const order = $derived(placed?.items.map(({ id }) => id) ?? []);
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

  function arrange(key: string, items: readonly T[]) {
    const left = scroller.contains(document.activeElement) ? focused : -1;
    const kept = placed?.key === key ? placed.geometry : undefined;
    const geometry = kept ?? new Geometry(layout, width, cardSize);
    geometry.extend(items);
    placed = { geometry, items, key };
    if (opened !== list.opened) [opened, anchor] = [list.opened, start?.()];
    if (kept) track(origin + scroller.scrollTop);
    else moveTo(geometry.topOf(anchor));
    // When the keyboard's card goes, the one that takes its place has it.
    if (left >= 0 && focused < 0) focus(Math.min(left, items.length - 1));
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
    onmove?.(anchor);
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
    link(index)?.focus({ preventScroll: true });
  }

  const link = (index: number) => scroller?.querySelector<HTMLElement>(`[data-index="${index}"]`);

  function onkeydown(event: KeyboardEvent, item: T) {
    onkey?.(event, item);
    if (!placed || focused < 0) return;
    const { geometry } = placed;
    const go = (index: number) => {
      if (event.shiftKey) picked = picked.extendTo(order[index] ?? item.id, order, item.id);
      focus(index);
    };
    const toggle = () => event.repeat || (picked = picked.toggle(item.id));
    const step = (direction: Direction) => () => go(geometry.neighbour(focused, direction));
    const page = (direction: Direction) => () => {
      let index = focused;
      const rows = Math.max(1, Math.floor(viewport / geometry.box(focused).height));
      for (let row = 0; row < rows; row++) index = geometry.neighbour(index, direction);
      go(index);
    };
    runKey(event, {
      ArrowLeft: step('left'),
      ArrowRight: step('right'),
      ArrowUp: step('up'),
      ArrowDown: step('down'),
      PageUp: page('up'),
      PageDown: page('down'),
      Home: () => go(0),
      End: () => go(geometry.count - 1),
      x: toggle,
      ' ': toggle,
    });
  }

  function select(event: { shiftKey: boolean }, index: number, item: T) {
    picked = picked.click(item.id, event, order);
    focusedId = item.id;
    link(index)?.focus({ preventScroll: true });
  }

  /** While anything is selected a click selects too, but Enter still opens. */
  function onclick(event: MouseEvent, index: number, item: T) {
    event.preventDefault();
    const held = event.ctrlKey || event.metaKey || event.shiftKey;
    if (held || (picked.active && event.detail > 0)) select(event, index, item);
    else onopen(item);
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
    class="virtual-list"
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
        <Cell
          name={fileName(item.path)}
          row={layout === 'list'}
          selected={picked.has(item.id)}
          selecting={picked.active}
          href={href(item)}
          data-index={index}
          tabindex={index === tabStop ? 0 : -1}
          draggable={Boolean(ondrag)}
          onpick={(event) => select(event, index, item)}
          onfocus={() => (focusedId = item.id)}
          onclick={(event) => onclick(event, index, item)}
          onkeydown={(event) => onkeydown(event, item)}
          ondragstart={(event) => ondrag?.(event, item)}
        >
          {@render card(item)}
        </Cell>
      </li>
    {/each}
  </ul>
  {#if list.more && list.error}
    <Failure what="More images" error={list.error} {retry} />
  {:else if list.more}
    <Loading />
  {/if}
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

  li {
    position: absolute;
    container-type: size;
  }
</style>
