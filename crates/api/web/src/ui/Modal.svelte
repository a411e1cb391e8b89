<!-- @component A modal dialog, open for as long as it is mounted. -->
<script lang="ts">
  import { onMount, type Snippet } from 'svelte';

  interface Props {
    label: string;
    shape: 'card' | 'drawer' | 'screen';
    onclose: () => void;
    children: Snippet;
  }

  const { label, shape, onclose, children }: Props = $props();
  let dialog: HTMLDialogElement;

  onMount(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    return () => opener?.focus({ preventScroll: true });
  });
</script>

<dialog
  bind:this={dialog}
  aria-label={label}
  class={[shape, shape === 'card' && 'floating']}
  {onclose}
  onpointerdown={(event) => event.target === dialog && onclose()}
>
  {@render children()}
</dialog>

<style>
  .card {
    width: min(480px, 100vw - 16px);
    max-width: none;
    margin: 16vh auto auto;
  }

  .drawer,
  .screen {
    max-width: none;
    height: 100dvh;
    max-height: none;
    overflow: hidden;
    outline: 0;
  }

  .drawer {
    width: min(280px, 86vw);
    box-shadow: var(--shadow);
    animation: slide 0.16s ease-out;
  }

  .screen {
    width: 100vw;
    background: var(--stage);
  }

  @keyframes slide {
    from {
      translate: -100%;
    }
  }
</style>
