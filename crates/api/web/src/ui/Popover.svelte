<!-- @component A button that opens a panel beneath itself. -->
<script lang="ts">
  import type { Component, Snippet } from 'svelte';
  import IconButton from './IconButton.svelte';

  interface Props {
    icon: Component;
    label: string;
    width: number;
    children: Snippet<[close: () => void]>;
  }

  const { icon, label, width, children }: Props = $props();
  const id = $props.id();
  let panel: HTMLElement;
  let button = $state<DOMRect>();
</script>

<IconButton
  {icon}
  {label}
  popovertarget={id}
  onclick={(event) => (button = event.currentTarget.getBoundingClientRect())}
/>
<div
  bind:this={panel}
  {id}
  popover
  role="dialog"
  aria-label={label}
  class="floating"
  style:--width="min({width}px, 100vw - 16px)"
  style:--top="{(button?.bottom ?? 0) + 8}px"
  style:--right="{button?.right ?? 0}px"
>
  {@render children(() => panel.hidePopover())}
</div>

<style>
  div {
    inset: var(--top) auto auto max(8px, var(--right) - var(--width));
    width: var(--width);
    max-height: calc(100dvh - var(--top) - 8px);
    padding: 12px;
  }
</style>
