<!-- @component The card in which a source is added, relocated or removed. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import IconButton from '../ui/IconButton.svelte';
  import Modal from '../ui/Modal.svelte';

  interface Props {
    title: string;
    text: string;
    /** The source's folder as it is now. */
    path?: string;
    onclose: () => void;
    children: Snippet;
  }

  const { title, text, path, onclose, children }: Props = $props();
</script>

<Modal label={title} shape="card" {onclose}>
  <div>
    <h2>{title}</h2>
    {#if path}<code class="muted">{path}</code>{/if}
    <p class="muted">{text}</p>
    {@render children()}
    <IconButton icon={X} label="Close" class="close" onclick={onclose} />
  </div>
</Modal>

<style>
  div {
    max-height: calc(84dvh - 10px);
    padding: 18px 20px 14px;
    overflow-y: auto;
    overflow-wrap: anywhere;

    :global(.close) {
      position: absolute;
      top: 12px;
      right: 12px;
    }
  }

  h2 {
    padding-right: var(--control);
    font-size: 15px;
    font-weight: 600;
  }

  code {
    display: block;
    margin-bottom: 10px;
  }

  p {
    margin: 4px 0 16px;
  }
</style>
