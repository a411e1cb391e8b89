<!-- @component Something that went wrong, said where it matters. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { children }: { children: Snippet } = $props();
</script>

<div role="alert">{@render children()}</div>

<style>
  div {
    margin: 8px 0;
    padding: 8px 10px;
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--negative) 12%, transparent);
    color: var(--negative);
    overflow-wrap: anywhere;
  }
</style>
