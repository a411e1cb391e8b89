<!-- @component The viewer's toolbar, with its keys, the slideshow and full screen. -->
<script lang="ts">
  import FlipHorizontal from '@lucide/svelte/icons/triangles-centerline-dashed-vertical';
  import FlipVertical from '@lucide/svelte/icons/triangles-centerline-dashed-horizontal';
  import Maximize from '@lucide/svelte/icons/maximize';
  import Minimize from '@lucide/svelte/icons/minimize';
  import Pause from '@lucide/svelte/icons/pause';
  import Play from '@lucide/svelte/icons/play';
  import RotateCw from '@lucide/svelte/icons/rotate-cw';
  import ZoomIn from '@lucide/svelte/icons/zoom-in';
  import ZoomOut from '@lucide/svelte/icons/zoom-out';
  import { on } from 'svelte/events';
  import type { ImageCard } from '../api/client';
  import IconButton from '../ui/IconButton.svelte';
  import { isTyping, runPageKey } from '../ui/keys';
  import ClipTools from './ClipTools.svelte';
  import type { Stage } from './stage.svelte';

  interface Props {
    stage: Stage;
    root?: HTMLElement;
    hasNext: boolean;
    kind?: ImageCard['kind'];
  }

  const { stage, root, hasNext, kind = 'picture' }: Props = $props();

  const SLIDE_MS = 4000;
  const ZOOM_STEP = 1.5;
  let fullscreenElement = $state<Element | null>(null);

  const player = () => root?.querySelector<HTMLMediaElement>('video, audio');

  // Each slide gets its full time, and a clip is heard out. The show starts over at the end.
  $effect(() => {
    if (!stage.slideshow || !root) return;
    const next = hasNext ? stage.index + 1 : 0;
    // Turning the page would take a note or a tag from under the person who is typing it.
    const turn = () => isTyping({ target: document.activeElement }) || stage.goTo(next);
    const timer = setInterval(() => player()?.paused !== false && turn(), SLIDE_MS);
    const stopListening = on(root, 'ended', turn, { capture: true });
    return () => {
      clearInterval(timer);
      stopListening();
    };
  });

  function toggleFullscreen() {
    if (fullscreenElement) document.exitFullscreen();
    else if (document.fullscreenEnabled) root?.requestFullscreen();
  }

  const keys = {
    '-': () => stage.zoomBy(1 / ZOOM_STEP),
    '+': () => stage.zoomBy(ZOOM_STEP),
    '=': () => stage.zoomBy(ZOOM_STEP),
    z: () => stage.toggleZoom(),
    r: () => stage.rotate(),
    h: () => stage.flip('horizontal'),
    v: () => stage.flip('vertical'),
    s: () => (stage.slideshow = !stage.slideshow),
    f: toggleFullscreen,
  };
</script>

<svelte:window onkeydown={(event) => runPageKey(event, keys)} />
<svelte:document bind:fullscreenElement />

{#snippet tool(icon: typeof Play, label: string, key: keyof typeof keys, disabled = !stage.zoom)}
  <IconButton {icon} {label} shortcut={key.toUpperCase()} {disabled} onclick={keys[key]} />
{/snippet}

<div class="tools floating" role="group" aria-label="Viewer tools">
  {#if kind !== 'picture'}
    <ClipTools {kind} {player} />
  {:else}
    <span class="steps">{@render tool(ZoomOut, 'Zoom out', '-')}</span>
    <button
      class="icon-button count zoom"
      title="Fit, or look closer (Z)"
      disabled={!stage.zoom}
      onclick={keys.z}
    >
      {Math.round((stage.zoom ?? 1) * 100)}%
    </button>
    <span class="steps">{@render tool(ZoomIn, 'Zoom in', '+')}</span>
    <hr />
    {@render tool(RotateCw, 'Rotate', 'r')}
    {@render tool(FlipHorizontal, 'Flip horizontally', 'h')}
    {@render tool(FlipVertical, 'Flip vertically', 'v')}
  {/if}
  <hr />
  {@render tool(
    stage.slideshow ? Pause : Play,
    stage.slideshow ? 'Stop slideshow' : 'Slideshow',
    's',
    false,
  )}
  {#if document.fullscreenEnabled}
    {@render tool(fullscreenElement ? Minimize : Maximize, 'Full screen', 'f', false)}
  {/if}
</div>

<style>
  .tools {
    position: absolute;
    bottom: 8px;
    left: 50%;
    display: flex;
    align-items: center;
    gap: 1px;
    padding: 3px;
    box-shadow: none;
    translate: -50%;
  }

  .steps {
    display: flex;
  }

  .zoom {
    width: 46px;
  }

  hr {
    height: 16px;
    margin: 0 4px;
    border: 0;
    border-left: 1px solid var(--line);
  }

  @container (width < 380px) {
    .tools {
      --control: 32px;
    }

    .steps,
    hr {
      display: none;
    }
  }
</style>
