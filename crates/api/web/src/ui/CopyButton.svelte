<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import X from '@lucide/svelte/icons/x';

  interface Props {
    text: string;
    what: string;
    label?: string;
    compact?: boolean;
    tabindex?: number;
  }

  const { text, what, label = 'Copy', compact, tabindex }: Props = $props();

  const ICONS = { Copy, Copied: Check, Failed: X };
  let outcome = $state<keyof typeof ICONS>('Copy');
  const Icon = $derived(ICONS[outcome]);

  // The Clipboard API does not exist on plain http from another machine; the copy command does.
  // It needs a selection in some browsers, and the event's data keeps line ends as they are.
  function copy({ currentTarget }: { currentTarget: HTMLElement }) {
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
    };
    document.addEventListener('copy', fill);
    getSelection()?.selectAllChildren(currentTarget);
    outcome = document.execCommand('copy') ? 'Copied' : 'Failed';
    getSelection()?.removeAllRanges();
    document.removeEventListener('copy', fill);
    setTimeout(() => (outcome = 'Copy'), 1500);
  }
</script>

<button
  class="icon-button {outcome}"
  aria-label="Copy {what}"
  title="Copy {what}"
  {tabindex}
  onclick={copy}
>
  <Icon />
  <span class={{ compact }} aria-live="polite">{outcome === 'Copy' ? label : outcome}</span>
</button>

<style>
  button {
    position: relative;
    width: auto;
    height: calc(var(--control) - 6px);
    padding: 0 6px;
    font-size: 12px;
    user-select: text;

    :global(svg) {
      width: 14px;
      height: 14px;
    }
  }

  .compact {
    position: absolute;
    width: 1px;
    overflow: hidden;
    opacity: 0;
  }

  .Copied > :global(*) {
    color: var(--positive);
  }

  .Failed > :global(*) {
    color: var(--negative);
  }
</style>
