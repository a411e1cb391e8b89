<!-- @component A notice above every page, with one action. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import IconButton from '../ui/IconButton.svelte';

  interface Props {
    label: string;
    title: string;
    text: string;
    failure?: boolean;
    ondismiss: () => void;
    children: Snippet;
  }

  const { label, title, text, failure = false, ondismiss, children }: Props = $props();
</script>

<aside aria-label={label}>
  <p><b class={{ failure }}>{title}</b> {text}</p>
  {@render children()}
  <IconButton icon={X} label="Dismiss" onclick={ondismiss} />
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 8px;
    padding: 6px 8px 6px 14px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }

  p {
    flex: 1 1 180px;
  }

  b {
    font-weight: 600;
  }

  .failure {
    color: var(--negative);
  }
</style>
