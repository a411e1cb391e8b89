<!-- @component What can be done with a prompt's text, wherever one is shown. -->
<script lang="ts">
  import Send from '@lucide/svelte/icons/send';
  import type { Offer } from '../send/choices';
  import { send } from '../send/send.svelte';
  import CopyButton from '../ui/CopyButton.svelte';
  import IconButton from '../ui/IconButton.svelte';

  interface Props extends Offer {
    /** What the buttons call it. */
    what?: string;
    /** False for a text that may not be the one that was used, such as a template. */
    sendable?: boolean;
    compact?: boolean;
    tabindex?: number;
  }

  const {
    side,
    text,
    other,
    what = `the ${side} prompt`,
    sendable = true,
    compact,
    tabindex,
  }: Props = $props();
</script>

{#if text.trim()}<CopyButton {text} {what} {compact} {tabindex} />{/if}
{#if sendable}
  <IconButton
    icon={Send}
    label="Send {what} to ComfyUI"
    class="plane"
    {tabindex}
    onclick={() => (send.offer = { side, text, other })}
  />
{/if}

<style>
  :global(.icon-button.plane) {
    position: relative;
    width: calc(var(--control) - 4px);
    height: calc(var(--control) - 6px);

    :global(svg) {
      width: 14px;
      height: 14px;
    }
  }
</style>
